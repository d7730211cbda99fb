"""Real pi with and without our packages. Run it with `nox -s bench`."""

"""All three features in real pi, with a scripted model. Run it with `nox -s demo`."""

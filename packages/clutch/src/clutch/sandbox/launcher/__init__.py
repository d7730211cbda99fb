"""What runs in front of each command, as a top-level package under `python -I -S`.

The user waits for every import here. `os`, `ctypes` and `struct` would take longer than all the
confining does, so these modules use the C modules beneath them. Only `checks.py` is exempt: most
commands never load it.
"""

"""A small process that stops jobs and removes temporary files, also after pi has been killed."""

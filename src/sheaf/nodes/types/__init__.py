"""One module for each node type, named as the type. Each sets `NODE` to its class."""

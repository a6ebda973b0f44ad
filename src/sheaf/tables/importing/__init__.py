"""Read tables as people really save them."""

"""One module an area, each with a `router`. They are found by name."""

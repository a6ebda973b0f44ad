"""The HTTP API and the window: each request becomes one Workspace call."""

"""The files in a workspace: their originals and their parsed documents."""

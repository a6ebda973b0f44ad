"""The workspace's SQLite file, originals, settings and the vault."""

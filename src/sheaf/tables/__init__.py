"""Stored tables: rows, history, views, import and export."""

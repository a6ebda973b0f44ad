"""Keyword and meaning search, on the device."""

"""Sandboxed rules, scripts and text templates."""

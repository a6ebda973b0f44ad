"""The built-in reader: one mechanism for every template."""

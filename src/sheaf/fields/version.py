"""Apart from the ladder, which only workers need to import."""

VERSION = 1  # Raise it when the same document and template would give other values.

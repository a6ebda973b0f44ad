"""Values that live in running text, read by the rules that a template gives."""

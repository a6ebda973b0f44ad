"""From a Document and a template to values with evidence."""

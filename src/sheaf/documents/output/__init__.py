"""A parsed document as JSON, as Markdown, as sheets, and drawn over its pages."""

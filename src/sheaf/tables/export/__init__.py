"""Write rows as xlsx, CSV, Markdown, HTML or JSONL."""

"""A deterministic, durable workflow scheduler. It knows nothing of documents or models."""

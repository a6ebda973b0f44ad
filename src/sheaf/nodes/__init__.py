"""Node types: what binds the engine to documents, models and tables."""

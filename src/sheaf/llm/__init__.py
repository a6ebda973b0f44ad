"""Language models: providers, cascades, structured output and recorded replies."""

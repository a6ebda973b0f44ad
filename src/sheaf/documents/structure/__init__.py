"""From words and rules to lines, blocks and tables."""

"""The chat loop, and the tools that it shares with MCP."""

"""The MCP server: the assistant's tools, offered to other agents."""

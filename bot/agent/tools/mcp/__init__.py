"""MCP servers: their configuration, a connection to each, and the tools through which the model uses them."""

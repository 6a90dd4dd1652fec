"""The loop, its budget, its context and its tools."""

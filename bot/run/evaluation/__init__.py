"""Measures the agent on tasks whose tests it never sees."""

"""Renders an outcome as pull request text, Markdown and HTML."""

"""Greenpatch turns issues into pull requests, with evidence that it measured itself."""

__version__ = "0.1.0"

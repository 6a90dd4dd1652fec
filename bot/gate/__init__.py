"""Finds a repository's checks, runs them, reads their output and judges a tree."""

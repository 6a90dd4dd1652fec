"""Run from the repository's root, in the environment that runs the tests. See docs/benchmarks.md."""

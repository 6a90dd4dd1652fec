"""The pipeline and the jobs: the only place where agent and gate meet."""

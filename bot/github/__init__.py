"""All that knows GitHub: events, permissions, threads, delivery and the runner."""

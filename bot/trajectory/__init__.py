"""The events of a run, their journal, and ATIF in and out."""

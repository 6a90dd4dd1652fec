"""Finds, measures and ends the warden's descendants. As a subreaper it never loses one."""

import os
import signal

PAGE_BYTES = os.sysconf("SC_PAGE_SIZE")


class Process:
    def __init__(self, pid: str) -> None:
        fields = read(f"/proc/{pid}/stat").rpartition(b")")[2].split()
        self.pid = int(pid)
        self.parent, self.group = int(fields[1]), int(fields[2])
        self.threads = int(fields[17])
        self.resident = int(fields[21]) * PAGE_BYTES

    def share(self) -> int:
        """Its memory, with pages that forked workers share counted once. Slower than `resident`."""
        try:
            words = read(f"/proc/{self.pid}/smaps_rollup").split()
            return int(words[words.index(b"Pss:") + 1]) * 1024
        except (OSError, ValueError):
            return self.resident


def read(path: str) -> bytes:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        return os.read(descriptor, 4096)
    finally:
        os.close(descriptor)


def descendants() -> list[Process]:
    children: dict[int, list[Process]] = {}
    for pid in [entry.name for entry in os.scandir("/proc") if entry.name.isdigit()]:
        try:
            process = Process(pid)
        except OSError:
            continue  # it has just ended
        children.setdefault(process.parent, []).append(process)
    found = children.pop(os.getpid(), [])
    for process in found:
        found += children.pop(process.pid, [])
    return found


def reap() -> tuple[dict[int, int], bool]:
    """The exit statuses of children that have ended, as a shell gives them, and whether any child is left."""
    statuses: dict[int, int] = {}
    while True:
        try:
            pid, status = os.waitpid(-1, os.WNOHANG)
        except ChildProcessError:
            return statuses, False
        if not pid:
            return statuses, True
        code = os.waitstatus_to_exitcode(status)
        statuses[pid] = code if code >= 0 else 128 - code


def end_descendants() -> None:
    """Kill whole groups, which no fork can outrun. A command has its own session, so they are all its own."""
    while reap()[1]:
        for group in {process.group for process in descendants()} - {os.getpgrp()}:
            try:
                os.killpg(group, signal.SIGKILL)
            except ProcessLookupError:
                continue
        os.sched_yield()

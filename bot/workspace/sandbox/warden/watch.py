"""Keeps one command within its limits, and copies its output to the log."""

import os
import resource

from .processes import descendants, read

MEGABYTE = 1 << 20
DISK_RESERVE = 1024 * MEGABYTE
"""What stays free for the run to save its work."""
DISK_MINIMUM = 32 * MEGABYTE
"""What a command may still write once the reserve is reached."""


class Runaway(Exception):
    """Completes the sentence "The command was ended because"."""


class Watch:
    def __init__(self, folder: str, log: int, *, memory: int, tasks: int, disk: int, output: int) -> None:
        self._folder, self._log = folder, log
        self._memory, self._tasks, self._output = memory, tasks, output
        self._printed = 0
        self._most_free = free = self._free_now()
        self._disk = min(disk, max(free - DISK_RESERVE, min(DISK_MINIMUM, free // 2)))

    def set_backstops(self) -> None:
        """In the command's process: have the kernel stop what would be too quick for the next `check`."""
        machine_tasks = int(read("/proc/loadavg").split()[3].partition(b"/")[2])
        _lower(resource.RLIMIT_NPROC, machine_tasks + 2 * self._tasks)
        _lower(resource.RLIMIT_FSIZE, self._disk + self._disk // 4)
        _lower(resource.RLIMIT_CORE, 0)

    def copy(self, pipe: int) -> bool:
        """Move what is waiting in `pipe` to the log. False once every writer has closed it."""
        chunk = os.read(pipe, 1 << 16)
        self._printed += len(chunk)
        if self._printed > self._output:
            raise Runaway(f"it printed more than {_size(self._output)}")
        try:
            os.write(self._log, chunk)
        except OSError as error:
            raise Runaway(f"its output could not be saved ({error.strerror})") from error
        return bool(chunk)

    def check(self) -> None:
        self.check_disk()
        processes = descendants()
        if sum(process.threads for process in processes) > self._tasks:
            raise Runaway(f"it had more than {self._tasks:,} processes and threads")
        at_most = sum(process.resident for process in processes)
        if at_most > self._memory and sum(process.share() for process in processes) > self._memory:
            raise Runaway(f"it used more than {_size(self._memory)} of memory")

    def check_disk(self) -> None:
        free = self._free_now()
        self._most_free = max(self._most_free, free)
        if self._most_free - free > self._disk:
            raise Runaway(f"more than {_size(self._disk)} of disk filled up while it ran")

    def _free_now(self) -> int:
        disk = os.statvfs(self._folder)
        return disk.f_bavail * disk.f_frsize


def _lower(kind: int, value: int) -> None:
    current = [limit for limit in resource.getrlimit(kind) if limit != resource.RLIM_INFINITY]
    lowest = min([value, *current])
    resource.setrlimit(kind, (lowest, lowest))


def _size(amount: int) -> str:
    return f"{amount // MEGABYTE:,} MB"

"""Landlock rulesets: which files a process may open, and which TCP ports it may connect to."""

import os
import stat
import struct
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from bot.workspace.sandbox.warden import kernel

EXECUTE, WRITE_FILE, READ_FILE, READ_DIR, REMOVE_FILE = 1, 1 << 1, 1 << 2, 1 << 3, 1 << 5
MAKE_FILE, TRUNCATE, RESOLVE_UNIX = 1 << 8, 1 << 14, 1 << 16
READ = EXECUTE | READ_FILE | READ_DIR
READ_WRITE_FILE = READ_FILE | WRITE_FILE | TRUNCATE
EVERYTHING = (1 << 15) - 1 | RESOLVE_UNIX
FOR_A_FILE = EXECUTE | READ_WRITE_FILE
CONNECT_TCP = 1 << 1
OWN_SIGNALS_AND_ABSTRACT_SOCKETS = 0b11
PATH_RULE, PORT_RULE = 1, 2

TRUNCATE_ABI, PORTS_ABI, SCOPES_ABI, UNIX_ABI = 3, 4, 6, 9
"""The versions of Landlock that first covered each."""


@cache
def abi() -> int:
    """The kernel's version of Landlock, or 0."""
    try:
        return kernel.call("syscall", kernel.LANDLOCK_CREATE_RULESET, None, 0, 1)
    except OSError:
        return 0


@contextmanager
def ruleset(paths: Mapping[Path, int], ports: Sequence[int]) -> Iterator[int]:
    """A descriptor for rules that allow only these rights and, if any are named, only these ports."""
    known = EVERYTHING if abi() >= UNIX_ABI else EVERYTHING & ~RESOLVE_UNIX
    scopes = OWN_SIGNALS_AND_ABSTRACT_SOCKETS if abi() >= SCOPES_ABI else 0
    handled = struct.pack("3Q", known, CONNECT_TCP if ports else 0, scopes)
    descriptor = kernel.call("syscall", kernel.LANDLOCK_CREATE_RULESET, handled, len(handled), 0)
    try:
        for path, rights in paths.items():
            _allow_path(descriptor, path, rights & known)
        for port in ports:
            _add(descriptor, PORT_RULE, struct.pack("2Q", CONNECT_TCP, port))
        yield descriptor
    finally:
        os.close(descriptor)


def _allow_path(descriptor: int, path: Path, rights: int) -> None:
    try:
        target = os.open(path, os.O_PATH)
    except FileNotFoundError:
        return
    try:
        possible = rights if stat.S_ISDIR(os.fstat(target).st_mode) else rights & FOR_A_FILE
        _add(descriptor, PATH_RULE, struct.pack("=Qi", possible, target))
    finally:
        os.close(target)


def _add(descriptor: int, kind: int, rule: bytes) -> None:
    kernel.call("syscall", kernel.LANDLOCK_ADD_RULE, descriptor, kind, rule, 0)

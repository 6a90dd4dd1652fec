"""The system calls that Python does not wrap."""

import ctypes
import os
import struct

PR_SET_DUMPABLE, PR_SET_SECUREBITS, PR_SET_CHILD_SUBREAPER, PR_SET_NO_NEW_PRIVS = 4, 28, 36, 38
PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE = 47, 2
SECBIT_NOROOT, SECBIT_NO_SETUID_FIXUP = 1, 4
CAP_DAC_OVERRIDE = 1
CAPABILITY_VERSION = 0x20080522
LANDLOCK_CREATE_RULESET, LANDLOCK_ADD_RULE, LANDLOCK_RESTRICT_SELF = 444, 445, 446
SECCOMP = {"x86_64": 317, "aarch64": 277}
SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER = 1, 8

_libc = ctypes.CDLL(None, use_errno=True)


def call(function: str, *arguments: int | bytes | None) -> int:
    words = [ctypes.c_long(value) if isinstance(value, int) else value for value in arguments]
    result: int = getattr(_libc, function)(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def prctl(option: int, first: int, second: int = 0) -> None:
    call("prctl", option, first, second, 0, 0)


def become(user: int) -> None:
    """Leave root for `user`, who owns nothing outside the copy and so can change no other file's mode.

    One capability stays, to pass file permissions: root's toolchains lie in a home that nobody else may
    enter. It does not pass Landlock, which decides what can be opened.
    """
    prctl(PR_SET_SECUREBITS, SECBIT_NOROOT | SECBIT_NO_SETUID_FIXUP)
    os.setgroups([])
    os.setresgid(user, user, user)
    os.setresuid(user, user, user)
    keep_capabilities(1 << CAP_DAC_OVERRIDE)
    prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, CAP_DAC_OVERRIDE)


def keep_capabilities(mask: int) -> None:
    call("capset", struct.pack("Ii", CAPABILITY_VERSION, 0), struct.pack("6I", mask, mask, mask, 0, 0, 0))


def restrict_files(ruleset: int) -> None:
    call("syscall", LANDLOCK_RESTRICT_SELF, ruleset, 0)


def restrict_calls(program: bytes, *, listen: bool) -> int:
    """Install a seccomp filter. With `listen`, return the descriptor on which it asks for decisions."""
    code = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(code))
    flags = SECCOMP_FILTER_FLAG_NEW_LISTENER if listen else 0
    return call("syscall", SECCOMP[os.uname().machine], SECCOMP_SET_MODE_FILTER, flags, header)

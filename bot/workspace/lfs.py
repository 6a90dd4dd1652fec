"""Git LFS, the one filter that runs. It is the machine's own program, and no repository can name another."""

import re
import shutil
from pathlib import Path

FILTER = {"filter.lfs.process": "git-lfs filter-process", "filter.lfs.required": "true"}
MAX_POINTER_BYTES = 1024
_POINTER = re.compile(rb"version https://git-lfs\.github\.com/spec/v1\noid sha256:([0-9a-f]{64})\n")
NOT_INSTALLED = "This repository keeps files in Git LFS, and `git-lfs` is not installed. Install it."


def is_installed() -> bool:
    return shutil.which("git-lfs") is not None


def endpoint(source: str | Path) -> dict[str, str]:
    """Settings that outrank a `.lfsconfig`, with which a change could send files to any host."""
    url = source.as_uri() if isinstance(source, Path) else f"{source.removesuffix('.git')}.git/info/lfs"
    return {"lfs.url": url, "lfs.pushurl": url, "lfs.locksVerify": "false", "lfs.skipDownloadErrors": "false"}


def store(git_directory: Path) -> Path:
    return git_directory / "lfs/objects"


def stored_file(git_directory: Path, pointer: bytes) -> Path | None:
    """The content that a pointer stands for, if it is at hand. The file's name is the object's id."""
    if not (match := _POINTER.match(pointer)):
        return None
    name = match[1].decode()
    path = store(git_directory) / name[:2] / name[2:4] / name
    return path if path.exists() else None

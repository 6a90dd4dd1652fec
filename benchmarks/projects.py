"""Made-up projects of any size. Each has one bug, in `calc.py`, which its tests miss."""

import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path

from tests.support.projects import CALC, FIXED, NEW_TEST, git

FIX = {"calc.py": FIXED, "tests/test_sum.py": NEW_TEST}
PROOF = "def test_sum():\n    assert add(1, 2) == 3\n"
TESTS_A_FILE = 50
INSTALL = "for n in $(seq {}); do mkdir -p deps/$n; head -c 10M /dev/zero | split -b 51K - deps/$n/; done"
"""Stands for a package manager: so many times 10 MB of ignored files, 200 files each."""


def suite(tests: int, loops: int = 1) -> dict[str, str]:
    """A project whose tests each go round a loop so many times."""
    test = f"\n\ndef test_{{}}():\n    assert add(sum(n for n in range({loops})), 0) >= 0\n"
    text = "from calc import add\n" + "".join(map(test.format, range(TESTS_A_FILE)))
    return CALC | {f"tests/test_part{number}.py": text for number in range(tests // TESTS_A_FILE)}


def make_large(folder: Path, files: Mapping[str, str], modules: int) -> Path:
    """A checkout of `files` and so many more modules, with one commit for every ten of those."""
    folder.mkdir()
    git(folder, "init", "--quiet", "--initial-branch=main")
    stream = "".join(_history({".gitignore": "deps\n", **files}, modules)).encode()
    subprocess.run(["git", "fast-import", "--quiet"], cwd=folder, input=stream, check=True)
    git(folder, "reset", "--quiet", "--hard")
    return folder


def _history(files: Mapping[str, str], modules: int) -> Iterator[str]:
    """Input for `git fast-import`."""

    def entry(path: str, text: str) -> str:
        return f"M 644 inline {path}\ndata {len(text)}\n{text}\n"

    def module(number: int, version: int) -> str:
        text = f"def f{number}():\n    return {version}\n" * 10
        return entry(f"src/{number // 1000}/{number // 20}/f{number}.py", text)

    for version in range(max(1, modules // 10)):
        yield f"commit refs/heads/main\ncommitter A <a@example.com> {10**9 + version} +0000\ndata 1\nx\n"
        if version:
            yield module(version * 7 % modules, version)
        else:
            yield from (entry(path, text) for path, text in files.items())
            yield from (module(number, 0) for number in range(modules))

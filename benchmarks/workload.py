"""A fixed session on a real project: what it is billed, and what the model never got to see."""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from benchmarks import lab
from benchmarks.model import Exchange
from tests.support.projects import PATH, make_project

CACHE_READ, CACHE_WRITE = 0.1, 1.25
RANGE = re.compile(r"sed -n '\d+,\d+p'")


@dataclass(frozen=True)
class Workload:
    language: str
    registry: str
    package: str
    task: str
    commands: list[str]
    failures: list[str]
    """The lines of a test log that report a failure."""

    @property
    def project(self) -> Path:
        return lab.FOLDER / "projects" / re.split("[=@]", self.package)[0]

    def fetch(self) -> None:
        if self.project.exists():
            return
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--no-binary"]
        download = {"pypi": [*pip, self.project.name], "npm": ["npm", "pack", "--silent"]}[self.registry]
        with lab.folder() as folder:
            subprocess.run([*download, self.package], cwd=folder, check=True, stdout=subprocess.DEVNULL)
            with tarfile.open(next(folder.iterdir())) as archive:
                archive.extractall(folder / "unpacked", filter="data")
            shutil.copytree(make_project(next(folder.glob("unpacked/*")), {}), self.project)

    @cached_property
    def outputs(self) -> list[list[str]]:
        """The lines that each command really prints, blank ones aside."""
        with lab.folder() as folder:
            shutil.copytree(self.project, folder, dirs_exist_ok=True)
            options = {"cwd": folder, "env": {"PATH": PATH, "LANG": "C.UTF-8"}, "text": True}
            texts = [subprocess.check_output(["bash", "-c", each], **options) for each in self.commands]
        return [[line.strip() for line in text.splitlines() if line.strip()] for text in texts]

    def failures_lost(self, exchanges: Sequence[Exchange]) -> int:
        shown = "\n".join(_results(exchanges))
        return sum(line not in shown for line in self.failures)

    def ranges_lost(self, exchanges: Sequence[Exchange]) -> int:
        """How many requested ranges of a file did not come back whole."""
        steps = zip(self.commands, self.outputs, _results(exchanges), strict=False)
        return sum(
            any(line not in result for line in lines)
            for command, lines, result in steps
            if RANGE.match(command)
        )

    def share_unseen(self, exchanges: Sequence[Exchange]) -> float:
        """Of the distinct lines that all commands printed."""
        shown, printed = "\n".join(_results(exchanges)), {line for lines in self.outputs for line in lines}
        return sum(line not in shown for line in printed) / len(printed)


def load(name: str) -> Workload:
    return Workload(**json.loads((Path(__file__).with_name("workloads") / f"{name}.json").read_text()))


def preamble(exchange: Exchange) -> bytes:
    """The system prompt and the tool definitions."""
    request = json.loads(exchange.body)
    system = [each for each in _messages(request) if each.get("role") in ("system", "developer")]
    return _compact([request.get("tools"), request.get("system") or request.get("instructions"), *system])


def prompt(exchange: Exchange) -> bytes:
    """All that a provider bills, in the order in which it caches."""
    request = json.loads(exchange.body)
    system = request.get("system") or request.get("instructions")
    return _compact([request.get("tools"), system, *_messages(request)])


def billed_bytes(exchanges: Sequence[Exchange]) -> float:
    """What a request shares with the start of the one before is read from the cache. The rest is written."""
    total, previous = 0.0, b""
    for current in map(prompt, exchanges):
        shared = len(os.path.commonprefix([previous, current]))  # noqa: RUF071 (bytes, not paths)
        total += CACHE_READ * shared + CACHE_WRITE * (len(current) - shared)
        previous = current
    return total


def _messages(request: dict) -> list[dict]:
    return request.get("messages") or request["input"]


def _compact(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()


def _results(exchanges: Sequence[Exchange]) -> list[str]:
    """What came back from each step."""
    return ["\n".join(_texts(_messages(json.loads(each.body))[-1])) for each in exchanges[1:]]


def _texts(value: object) -> Iterator[str]:
    """Every text in a message. mini-swe-agent's results are JSON inside a text."""
    if isinstance(value, str):
        yield value
        with suppress(ValueError):
            if isinstance(inner := json.loads(value), dict):
                yield from _texts(inner)
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)

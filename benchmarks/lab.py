"""Runs installed programs from an emptied environment, where the only network is loopback."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.agents import GREENPATCH, ROOT, Agent
from benchmarks.model import Exchange, serve
from tests.support.projects import PATH

FOLDER = ROOT / ".cache/benchmarks"
SAMPLE_S = 0.005


@dataclass(frozen=True)
class Run:
    began: float
    ended: float
    output: str
    largest_mib: float = 0
    """The peak resident size of the largest process."""
    total_mib: float = 0
    """The peak of all its processes together, with shared pages counted in proportion."""
    exchanges: Sequence[Exchange] = ()

    @property
    def seconds(self) -> float:
        return self.ended - self.began


def installed(agent: Agent) -> Path:
    FOLDER.mkdir(parents=True, exist_ok=True)
    return FOLDER / agent.name


def start(
    module: str, about: str, parts: Collection[str], prepare: Callable[[list[str]], object]
) -> list[str]:
    """Return the parts that were asked for, after `prepare` has had a network and the command has lost it."""
    parser = argparse.ArgumentParser(prog=f"python -m {module}", description=about)
    parser.add_argument("parts", nargs="*", metavar="NAME", help=f"Default: {', '.join(parts)}.")
    parser.add_argument("--offline", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if unknown := set(args.parts) - set(parts):
        parser.error(f"{', '.join(sorted(unknown))}: choose from {', '.join(parts)}")
    chosen = args.parts or list(parts)
    if not args.offline:
        print(_machine(), end="\n\n", flush=True)
        prepare(chosen)
        isolate = ["bwrap", "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"]
        os.execvp("bwrap", [*isolate, sys.executable, "-m", module, *chosen, "--offline"])
    return chosen


def _machine() -> str:
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"{os.cpu_count()} cores ({cpu[1] if cpu else os.uname().machine}), Linux {os.uname().release}, "
        f"Python {sys.version.split()[0]}. Load average {os.getloadavg()[0]:.1f}."
    )


def log(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def print_row(cells: Sequence[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_heading(cells: Sequence[str]) -> None:
    print_row(cells)
    print("|---" * len(cells) + "|")


@contextmanager
def folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="benchmark-", ignore_cleanup_errors=True) as path:
        yield Path(path)


def shell(command: str, cwd: Path) -> float:
    """The seconds that a project's own command takes without any agent."""
    began = time.monotonic()
    subprocess.run(command, shell=True, cwd=cwd, env={"PATH": PATH}, check=True, capture_output=True)
    return time.monotonic() - began


def play(
    agent: Agent, project: Path, task: str, commands: Sequence[str] = (), *, watch_memory: bool = False
) -> Run:
    """Let the agent run `commands`, one a step, in a copy of the project."""
    with folder() as home, folder() as place, serve(agent.calls(commands)) as model:
        arguments, variables = agent.launch(task, model.url, home)
        copy = Path(shutil.copytree(project, place / project.name))
        ran = run(agent, arguments, copy, home, variables, _watch if watch_memory else _wait)
    if len(model.exchanges) <= len(commands):
        raise RuntimeError(f"{agent.name} stopped after {len(model.exchanges)} requests:\n{ran.output}")
    return replace(ran, exchanges=model.exchanges)


def greenpatch(
    *arguments: str | Path,
    cwd: Path,
    home: Path,
    env: Mapping[str, str] | None = None,
    accept: Collection[int] = (0,),
) -> Run:
    return run(GREENPATCH, arguments, cwd, home, env or {}, _wait, accept)


def run(
    agent: Agent,
    arguments: Sequence[str | Path],
    cwd: Path,
    home: Path,
    variables: Mapping[str, str],
    wait: Callable[[subprocess.Popen], tuple[float, float]],
    accept: Collection[int] = (0,),
) -> Run:
    command = [installed(agent) / agent.program, *arguments]
    env = {"PATH": PATH, "HOME": str(home), "LANG": "C.UTF-8", **variables}
    with tempfile.TemporaryFile("w+", errors="replace") as printed:
        began = time.time()
        with subprocess.Popen(
            command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=printed, stderr=printed
        ) as process:
            memory = wait(process)
        ended = time.time()
        printed.seek(0)
        output = printed.read()[-5000:]
    if process.returncode not in accept:
        raise RuntimeError(f"{agent.name} {arguments[0]} exited with {process.returncode}:\n{output}")
    return Run(began, ended, output, *memory)


def _wait(process: subprocess.Popen) -> tuple[float, float]:
    process.wait()
    return 0, 0


def _watch(process: subprocess.Popen) -> tuple[float, float]:
    """Sampled, since the kernel's own figure for a child starts from the size of its parent."""
    largest = total = 0.0
    while process.poll() is None:
        family = list(_family(process.pid))
        largest = max([largest, *(_mib(each / "status", "VmHWM") for each in family)])
        total = max(total, sum(_mib(each / "smaps_rollup", "Pss") for each in _distinct(family)))
        time.sleep(SAMPLE_S)
    return largest, total


def _family(pid: int | str) -> Iterator[Path]:
    yield Path(f"/proc/{pid}")
    with suppress(OSError):
        for thread in Path(f"/proc/{pid}/task").iterdir():
            for child in (thread / "children").read_text().split():
                yield from _family(child)


def _distinct(family: Sequence[Path]) -> list[Path]:
    """Until it starts its program, a child of `vfork` reports its parent's memory as its own."""
    by_layout = {}
    for process in family:
        with suppress(OSError), (process / "maps").open() as maps:
            by_layout.setdefault(maps.read(4096), process)
    return list(by_layout.values())


def _mib(file: Path, name: str) -> float:
    with suppress(OSError):
        if found := re.search(rf"^{name}:\s*(\d+) kB", file.read_text(), re.MULTILINE):
            return int(found[1]) / 1024
    return 0

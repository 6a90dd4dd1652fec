"""The measures of the comparison, each with its target."""

import json
import subprocess
import time
import timeit
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from itertools import pairwise
from statistics import mean, median

from benchmarks import lab, projects, workload
from benchmarks.agents import AGENTS, CODEX, GREENPATCH, MINI, PEERS, PI, Agent, settings
from benchmarks.model import serve, writes
from tests.github import scenario
from tests.support.github import GitHub
from tests.support.projects import FIXED, make_project

WORKLOADS = [workload.load(name) for name in ("click", "commander", "cordova")]
CLICK = WORKLOADS[0]
INSTALL_TIMES = lab.FOLDER / "install.json"
ROUNDS = 5
STEPS, WINDOW, FLAT = 500, 50, 1.5
FLOOD = "yes 'a line of a very long log, with nothing of note in it' | head -c 500000000"
SUITE_S = 11

Figures = Mapping[Agent, float]


@dataclass(frozen=True)
class Row:
    measure: str
    figures: Figures
    digits: int = 0
    rule: str = ""
    limit: float | None = None
    """The most that Greenpatch's figure may be."""


def install() -> Iterator[Row]:
    times = json.loads(INSTALL_TIMES.read_text())
    seconds = _each(lambda agent: times[agent.name])
    sizes = _each(lambda agent: int(subprocess.check_output(["du", "-sm", lab.installed(agent)]).split()[0]))
    yield Row("Cold install, s", seconds, 1, "0.5 x the fastest", 0.5 * _best(seconds))
    yield Row("Installed size, MiB", sizes, 0, "0.4 x the smallest", 0.4 * _best(sizes))


def billed() -> Iterator[Row]:
    for work in WORKLOADS:
        sent = {agent: lab.play(agent, work.project, work.task, work.commands).exchanges for agent in AGENTS}
        kb, failures, ranges, unseen = (
            {agent: measure(exchanges) for agent, exchanges in sent.items()}
            for measure in (
                lambda exchanges: workload.billed_bytes(exchanges) / 1000,
                work.failures_lost,
                work.ranges_lost,
                work.share_unseen,
            )
        )
        limit = min(0.7 * kb[MINI], 0.35 * kb[PI], 0.35 * kb[CODEX])
        yield Row(f"Billed input, {work.language}, KB", kb, 0, "0.7 x mini, 0.35 x pi and Codex", limit)
        yield Row("... failure lines lost", failures, limit=0)
        yield Row("... requested ranges cut", ranges, limit=0)
        yield Row("... printed lines never shown, %", {agent: 100 * share for agent, share in unseen.items()})


def prompt() -> Iterator[Row]:
    first = {agent: lab.play(agent, CLICK.project, CLICK.task).exchanges[0] for agent in AGENTS}
    tokens = _each(lambda agent: len(workload.preamble(first[agent])) / 4)
    yield Row("System prompt and tools, tokens", tokens, limit=1400)
    yield Row("Whole first request, tokens", _each(lambda agent: len(workload.prompt(first[agent])) / 4))


def start() -> Iterator[Row]:
    yield Row("Start to first request, s", _starts(), 2, "0.5 x pi", 0.5 * _starts()[PI])


def idle() -> Iterator[Row]:
    with lab.folder() as home, GitHub(home / "github") as github, serve() as model:
        env = github.env(github.comment(github.open_issue(), "Thanks, that works.")) | settings(model.url)
        commands = {"An event not for the bot": "action", "`--help`": "--help", "`fix --help`": "fix --help"}
        for name, command in commands.items():
            runs = [lab.greenpatch(*command.split(), cwd=home, home=home, env=env) for _ in range(2 * ROUNDS)]
            seconds = {GREENPATCH: median(run.seconds for run in runs)}
            yield Row(f"{name}, s", seconds, 2, "0.25 x pi's start", 0.25 * _starts()[PI])
        yield Row("... requests made", {GREENPATCH: len(github.requests) + len(model.exchanges)}, limit=0)


def steps() -> Iterator[Row]:
    def milliseconds(agent: Agent) -> list[float]:
        run = lab.play(agent, CLICK.project, CLICK.task, [f"echo {number}" for number in range(STEPS)])
        return [1000 * (b.asked - a.answered) for a, b in pairwise(run.exchanges)]

    times = {agent: milliseconds(agent) for agent in AGENTS}
    early = _each(lambda agent: mean(times[agent][10 : 10 + WINDOW]))
    late = _each(lambda agent: mean(times[agent][STEPS - WINDOW : STEPS]))
    yield Row(f"A step, from 10 to {10 + WINDOW}, ms", early, 1, "mini", early[MINI])
    yield Row(f"A step, from {STEPS - WINDOW} to {STEPS}, ms", late, 1, "mini", late[MINI])
    yield Row("... late over early", _each(lambda agent: late[agent] / early[agent]), 2, "flat", FLAT)


def memory() -> Iterator[Row]:
    for name, commands in (("Peak memory", CLICK.commands), ("The same, 500 MB printed", [FLOOD])):
        runs = {
            agent: lab.play(agent, CLICK.project, CLICK.task, commands, watch_memory=True) for agent in AGENTS
        }
        largest = {agent: run.largest_mib for agent, run in runs.items()}
        total = {agent: run.total_mib for agent, run in runs.items()}
        yield Row(f"{name}: largest process, MiB", largest, 0, "0.5 x the lightest", 0.5 * _best(largest))
        yield Row("... all processes, MiB", total, 0, "0.5 x the lightest", 0.5 * _best(total))


def action() -> Iterator[Row]:
    def seconds() -> float:
        files = scenario.FILES | {
            f"lib/{n // 50}/m{n}.sh": f"f{n}() {{ echo {n}; }}\n" * 40 for n in range(1000)
        }
        with (
            lab.folder() as home,
            GitHub(home / "github", files) as github,
            serve(writes(scenario.FIX)) as model,
        ):
            opened = []
            github.inject(lambda: opened.append(time.time()), on="pulls/create")
            env = github.env(github.label(github.open_issue())) | settings(model.url)
            began = lab.greenpatch("action", cwd=home, home=home, env=env).began
            return opened[0] - began

    figure = median(seconds() for _ in range(ROUNDS))
    yield Row("Event to pull request, 1,000 files, s", {GREENPATCH: figure}, 2, limit=3)


def gate() -> Iterator[Row]:
    loop_s = min(timeit.repeat("sum(n for n in range(1000))", number=1, repeat=99)) / 1000
    for tests, loops in ((500, int(SUITE_S / 500 / loop_s)), (20_000, 1)):
        plain, gated = _gate_cost(projects.suite(tests, loops))
        rule = f"1.3 x a plain run of {plain:.1f}"
        yield Row(f"Last reply to verdict, {tests:,} tests, s", {GREENPATCH: gated}, 1, rule, 1.3 * plain)


GROUPS = {each.__name__: each for each in (billed, prompt, start, steps, memory, install, idle, action, gate)}


@cache
def _starts() -> Figures:
    """The agents take turns, so that a busy moment falls on all of them."""
    rounds = [{agent: lab.play(agent, CLICK.project, CLICK.task) for agent in AGENTS} for _ in range(ROUNDS)]
    return _each(lambda agent: median(runs[agent].exchanges[0].asked - runs[agent].began for runs in rounds))


def _gate_cost(files: Mapping[str, str]) -> tuple[float, float]:
    """The seconds of a plain run of a fresh checkout's tests, and from the last reply to the verdict."""
    fix = {"calc.py": FIXED, "tests/test_part0.py": files["tests/test_part0.py"] + "\n\n" + projects.PROOF}
    with lab.folder() as home:
        project = make_project(home / "project", files)
        plain = lab.shell("python -m pytest -q", project)
        # The last reply waits until the baseline is over, as a real model's reading would.
        with serve(writes(fix), lambda number: time.sleep(1.5 * plain * (number == len(fix)))) as model:
            run = lab.greenpatch("fix", "add() subtracts", cwd=project, home=home, env=settings(model.url))
        events = map(json.loads, next(home.rglob("journal.jsonl")).read_text().splitlines())
        (judged,) = [each for each in events if each.get("event") == "judged"]
    assert judged["verdict"] == "pass", run.output
    return plain, datetime.fromisoformat(judged["time"]).timestamp() - model.exchanges[-1].answered


def _each(measure: Callable[[Agent], float]) -> Figures:
    return {agent: measure(agent) for agent in AGENTS}


def _best(figures: Figures) -> float:
    return min(figures[peer] for peer in PEERS)

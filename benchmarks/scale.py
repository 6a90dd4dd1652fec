"""Every command on projects of growing size: `python -m benchmarks.scale [PROJECT ...]`."""

import json
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks import lab, projects
from benchmarks.agents import GREENPATCH, settings
from benchmarks.model import serve, writes
from tests.support.github import GitHub
from tests.support.projects import BUGGY, git

TASK = "`add` in calc.py subtracts"
TEST = "python -m pytest -q tests"
TIDY = {"calc.py": BUGGY.replace("a - b", "a + -b")}


@dataclass(frozen=True)
class Size:
    modules: int = 0
    """For every 1,000 there are 100 commits, and set-up makes 10 MB of ignored dependencies."""
    tests: int = 0

    @property
    def setup(self) -> str:
        return projects.INSTALL.format(self.modules // 1000)


SIZES = {
    "small": Size(),
    "10k-files": Size(modules=10_000),
    "100k-files": Size(modules=100_000),
    "20k-tests": Size(tests=20_000),
}


class User:
    """Runs commands in a project, each once the one before has cleared up."""

    def __init__(self, home: Path, size: Size) -> None:
        self.home, self._scratch = home, home.with_name("tmp")
        self.project = projects.make_large(
            home.with_name("project"), projects.suite(size.tests), size.modules
        )
        self._env = {"GREENPATCH_SETUP": size.setup, "GREENPATCH_TEST": TEST, "TMPDIR": str(self._scratch)}
        home.mkdir()
        self._scratch.mkdir()

    def __call__(
        self,
        *arguments: str | Path,
        files: Mapping[str, str] | None = None,
        env: Mapping[str, str] | None = None,
    ) -> lab.Run:
        """The model runs one command, writes `files`, and is done."""
        with serve([*GREENPATCH.calls(["cat calc.py; ls"]), *writes(files or {})]) as model:
            variables = {**self._env, **settings(model.url), **(env or {})}
            run = lab.greenpatch(*arguments, cwd=self.project, home=self.home, env=variables)
        while any(self._scratch.glob("greenpatch-*")):
            time.sleep(0.1)
        return replace(run, exchanges=model.exchanges)


def measure(folder: Path, size: Size) -> Iterator[tuple[str, float]]:
    user = User(folder / "home", size)
    yield "The project's own set-up", lab.shell(size.setup, user.project)
    yield "The project's own tests", lab.shell(TEST, user.project)
    yield "`--help`", user("--help").seconds
    yield "`demo`", lab.greenpatch("demo", cwd=folder, home=user.home).seconds
    yield "`doctor`", user("doctor").seconds
    yield "`ask`", user("ask", TASK).seconds
    yield "`plan`", user("plan", TASK).seconds
    yield "`refactor`", user("refactor", "Tidy calc.py", files=TIDY).seconds

    fix = user("fix", TASK, "--json", files=projects.FIX)
    result = json.loads(fix.output.splitlines()[-1])
    assert result["verdict"] == "pass", fix.output
    yield "`fix`", fix.seconds
    yield "... until the first request", fix.exchanges[0].asked - fix.began
    yield "`show`", user("show").seconds
    yield "`replay`", user("replay", result["trajectory"]).seconds
    yield "`continue`", user("continue", Path(result["trajectory"]).parent).seconds

    git(user.project, "switch", "--quiet", result["branch"])
    yield "`gate`", user("gate", "--base", "main").seconds
    git(user.project, "switch", "--quiet", "main")
    yield "`eval`, one task", _evaluate(user, result["branch"])
    yield "`action`", _act(user)
    yield "`init`", user("init").seconds


def _evaluate(user: User, fixed: str) -> float:
    task = {
        "instance_id": "calc-1",
        "repo": str(user.project),
        "base_commit": git(user.project, "rev-parse", "main"),
        "problem_statement": TASK,
        "test_patch": git(user.project, "diff", "main", fixed, "--", "tests") + "\n",
        "FAIL_TO_PASS": ["tests/test_sum.py::test_sum"],
        "PASS_TO_PASS": ["tests/test_calc.py::test_zero"],
    }
    (user.home / "tasks.jsonl").write_text(json.dumps(task))
    run = user("eval", user.home / "tasks.jsonl", "--out", user.home / "eval", "--json", files=projects.FIX)
    assert json.loads(run.output.splitlines()[-1])["resolve_rate"] == 1, run.output
    return run.seconds


def _act(user: User) -> float:
    with GitHub(user.home / "github") as github:
        git(user.project, "push", "--quiet", "--force", github.bare, "main")
        run = user("action", files=projects.FIX, env=github.env(github.label(github.open_issue())))
        assert github.pulls, run.output
    return run.seconds


def main() -> None:
    names = lab.start(
        "benchmarks.scale", __doc__, SIZES, lambda _: GREENPATCH.install_cold(lab.installed(GREENPATCH))
    )
    seconds: dict[str, list[str]] = {}
    for name in names:
        with lab.folder() as folder:
            for command, figure in measure(folder, SIZES[name]):
                lab.log(f"{name}: {command} {figure:.2f} s")
                seconds.setdefault(command, []).append(f"{figure:.2f}")
    lab.print_heading(["Seconds", *names])
    for command, figures in seconds.items():
        lab.print_row([command, *figures])


if __name__ == "__main__":
    main()

"""What the project is seen to run: in CI, its Makefile, its scripts and its contributing guide."""

import re
from collections.abc import Iterator
from functools import lru_cache

from bot.gate.discovery import make
from bot.gate.discovery.project import Project, items, table
from bot.gate.discovery.shell import Call, calls_in, expand

WORKFLOWS = r"\.github/workflows/[^/\n]+\.ya?ml"
NOT_CHECKS = re.compile(r"release|publish|deploy|bench|codspeed|nightly|fuzz|autofix|docs|e2e", re.IGNORECASE)
SCRIPTS = r"scripts?/(?:tests?|check|lint)(?:\.sh)?"
GUIDES = r"(?i:(?:\.github/|docs/)?contributing\.(?:md|rst))"
TARGETS = ("test", "tests", "check", "lint", "typecheck", "mypy")
ACTIONS = {
    "astral-sh/ruff-action": "ruff check",
    "chartboost/ruff-action": "ruff check",
    "psf/black": "black",
    "pre-commit/action": "pre-commit run",
    "j178/prek-action": "pre-commit run",
}
"""The command that an action stands for."""


def has_ci(project: Project) -> bool:
    return any(re.fullmatch(WORKFLOWS, call.source) for call in calls(project))


@lru_cache(maxsize=1)
def calls(project: Project) -> tuple[Call, ...]:
    """Those that are meant to run on any machine come first."""
    in_ci = list(_workflows(project))
    made = [word for call in in_ci if call.words[0] == "make" for word in call.words[1:]]
    scripts = [(make.makefile(project), recipe) for recipe in make.recipes(project, [*TARGETS, *made])]
    scripts += [(path, expand(project.text(path))) for path in project.matching(SCRIPTS)]
    return (*(call for path, script in scripts for call in calls_in(script, path, {})), *in_ci)


def advice(project: Project) -> Iterator[Call]:
    """The code in the contributing guide. It shows which tools count, but its arguments are examples."""
    for path in project.matching(GUIDES):
        for line in re.split(r"[`\n]", project.text(path)):
            yield from calls_in(line.lstrip("$> "), path, {})


def _workflows(project: Project) -> Iterator[Call]:
    for path in project.matching(WORKFLOWS):
        workflow = {} if NOT_CHECKS.search(path) else project.yaml(path)
        for name, job in table(workflow, "jobs").items():
            if not NOT_CHECKS.search(name):
                defaults = table(workflow, "defaults", "run") | table(job, "defaults", "run")
                for step in items(table(job).get("steps")):
                    yield from _step(defaults | table(step), path)


def _step(step: dict[str, object], path: str) -> Iterator[Call]:
    action = str(step["uses"]).partition("@")[0] if isinstance(step.get("uses"), str) else ""
    script = step.get("run", ACTIONS.get(action))
    if isinstance(script, str) and step.get("working-directory", ".") in (".", "./"):
        env = {name: value for name, value in table(step, "env").items() if isinstance(value, str)}
        yield from calls_in(script, path, env)


def user_of(project: Project, *words: str) -> str | None:
    """The first file that runs a command with all these words."""
    seen = (*calls(project), *advice(project))
    return next((call.source for call in seen if set(words) <= set(call.words)), None)

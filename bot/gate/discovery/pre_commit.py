"""pre-commit: its hooks are fetched during set-up, because the checks have no network."""

from collections.abc import Iterator

from bot.gate.commands import Command
from bot.gate.discovery import habits, tox
from bot.gate.discovery.installers import install_tool
from bot.gate.discovery.project import Project

CONFIG = ".pre-commit-config.yaml"
RUNNERS = {"pre-commit", "pre_commit", "prek"}


def checks(project: Project) -> Iterator[Command]:
    config = project.yaml(CONFIG)
    if "repos" in config and ("ci" in config or not habits.has_ci(project) or _is_run(project)):
        # That hook judges the name of the branch, not the code.
        yield Command("lint", "SKIP=no-commit-to-branch pre-commit run --all-files", CONFIG)


def _is_run(project: Project) -> bool:
    in_tox = (call for environment in tox.checking(project) for call in environment.calls)
    return any(
        RUNNERS & set(call.words) for call in (*in_tox, *habits.calls(project), *habits.advice(project))
    )


def setup(project: Project) -> Iterator[Command]:
    """A hook that cannot be fetched fails its own check, and does not keep the tests from running."""
    if project.has(CONFIG):
        yield install_tool("pre-commit", CONFIG)
        yield Command("setup", "pre-commit install-hooks || true", CONFIG)

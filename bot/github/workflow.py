"""The workflow that starts the bot on every trigger, and who gets the key from a repository's workflows."""

import json
import math
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from importlib.resources import files
from typing import Any

import yaml

from bot.github.action_ref import is_local, is_pinned
from bot.github.address import BRANCH_STEM
from bot.github.command import COMMAND
from bot.settings import Settings, hyphenated
from bot.workspace.repository import Repository

FOLDER = ".github/workflows"
PATH = f"{FOLDER}/greenpatch.yml"
SECRET = "GREENPATCH_API_KEY"
SPARE_MINUTES = 30
ALLOW_PULL_REQUESTS = (
    'In Settings > Actions > General, tick "Allow GitHub Actions to create and approve pull requests".'
)
UNREADABLE = yaml.YAMLError, KeyError, TypeError, AttributeError, RecursionError
"""GitHub cannot run such a workflow either."""


def render(action: str, settings: Settings, inputs: Collection[str], watched: Collection[str]) -> str:
    """`inputs` names the settings to pass on, and `watched` the workflows whose failures to repair."""
    import jinja2  # slow, and a run only reads workflows

    templates = jinja2.Environment(
        *("<%", "%>", "<{", "}>"),  # GitHub's expressions use the usual braces
        trim_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.filters["yaml"] = lambda value: json.dumps(value, ensure_ascii=False)
    templates.filters["literal"] = lambda text: "'" + text.replace("'", "''") + "'"
    return templates.from_string(files(__package__).joinpath("workflow.yml.jinja").read_text("utf-8")).render(
        action=action,
        local=is_local(action),
        pinned=is_pinned(action),
        secret=SECRET,
        command=COMMAND,
        stem=BRANCH_STEM,
        label=settings.label,
        assignee=(settings.assignee or "").removeprefix("@"),
        minutes=math.ceil(settings.max_minutes) + SPARE_MINUTES,
        inputs={hyphenated(name): _as_input(getattr(settings, name)) for name in inputs},
        watched=[re.sub(r"[*?+\[\]!\\]", r"\\\g<0>", name) for name in watched],  # each is a pattern
    )


def read_workflows(repository: Repository, commit: str) -> dict[str, bytes]:
    paths = (path for path in repository.files(commit) if path.rpartition("/")[0] == FOLDER)
    return {path: repository.read(commit, path) or b"" for path in paths if path.endswith((".yml", ".yaml"))}


def parsed(workflows: Mapping[str, bytes]) -> Iterator[tuple[str, Any]]:
    """Each path with its workflow, in which all is text, so that `on` is not True."""
    for path, content in workflows.items():
        with suppress(*UNREADABLE):
            yield path, yaml.load(content, yaml.BaseLoader)


def key_holders(workflows: Mapping[str, bytes]) -> list[tuple[str, str]]:
    """Each action or called workflow that is given the model's key, after the path that gives it."""
    found: list[tuple[str, str]] = []
    for path, workflow in parsed(workflows):
        with suppress(*UNREADABLE):
            for job in workflow["jobs"].values():
                users = (user for user in (job, *job.get("steps", ())) if "uses" in user)
                shared = workflow.get("env"), job.get("env")
                found += ((path, str(user["uses"])) for user in users if _gets_key(path, user, shared))
    return list(dict.fromkeys(found))


def _gets_key(path: str, user: Mapping[str, Any], shared: object) -> bool:
    """The secret may bear another name, and other actions have an `api-key` of their own."""
    if "api-key" in user.get("with", ()) and "greenpatch" in f"{path} {user['uses']}".lower():
        return True
    return user.get("secrets") == "inherit" or f"SECRETS.{SECRET}" in f"{user} {shared}".upper()


def _as_input(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, tuple) else str(value)

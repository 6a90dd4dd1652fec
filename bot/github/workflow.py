"""The workflow that starts the bot on every trigger, and what the repository's own workflows run on."""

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
_UNREADABLE = yaml.YAMLError, KeyError, TypeError, AttributeError, RecursionError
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


def ci_events(workflows: Mapping[str, bytes]) -> dict[str, set[str]]:
    """For each workflow that checks a change, by name: which of `push` and `pull_request` start it."""
    found: dict[str, set[str]] = {}
    for name, events in _events(workflows):
        if checking := {"push", "pull_request"} & events.keys():
            found.setdefault(name, set()).update(checking)
    return found


def started_by_push_only(workflows: Mapping[str, bytes], branch: str) -> list[str]:
    """The workflows that a person's push to the branch would start, and that its pull request does not."""
    return [
        name
        for name, events in _events(workflows)
        if "push" in events and "pull_request" not in events and _admits(events["push"] or {}, branch)
    ]


def ci_warning(events: Mapping[str, set[str]], settings: Settings) -> str | None:
    """A push under the Actions token starts no workflow."""
    if not events or settings.app_id or any("pull_request" in started_by for started_by in events.values()):
        return None
    return (
        f"Your CI ({', '.join(events)}) runs on `push` only, so under the Actions token it never starts on "
        "the bot's pull requests. Add `pull_request` to its `on:`, or let the bot act as a GitHub App."
    )


def key_holders(workflow: bytes) -> Iterator[str]:
    """The actions that a workflow gives the model's key to."""
    with suppress(*_UNREADABLE):
        for job in yaml.load(workflow, yaml.BaseLoader)["jobs"].values():
            yield from (step["uses"] for step in job.get("steps", ()) if "api-key" in step.get("with", ()))


def _events(workflows: Mapping[str, bytes]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each workflow's name, and the filters of each event that starts it."""
    for path, content in workflows.items():
        with suppress(*_UNREADABLE):
            workflow = yaml.load(content, yaml.BaseLoader)  # all text, so that `on` is not True
            on = workflow["on"]
            yield (
                str(workflow.get("name") or path),
                on if isinstance(on, dict) else dict.fromkeys(_listed(on)),
            )


def _admits(filters: Any, branch: str) -> bool:
    with suppress(*_UNREADABLE, re.error):
        if "branches" in filters:
            return _matches(filters["branches"], branch)
        if "branches-ignore" in filters:
            return not _matches(filters["branches-ignore"], branch)
        return not {"tags", "tags-ignore"} & filters.keys()
    return False


def _matches(patterns: Any, branch: str) -> bool:
    """The last that fits decides. `?`, `+`, brackets and backslashes mean what they do in an expression."""
    for pattern in reversed(_listed(patterns)):
        expression = re.sub(r"\*\*?|[.(){}|$^]", _as_expression, pattern.removeprefix("!"))
        if re.fullmatch(expression, branch):
            return not pattern.startswith("!")
    return False


def _as_expression(sign: re.Match[str]) -> str:
    return {"**": ".*", "*": "[^/]*"}.get(sign[0]) or re.escape(sign[0])


def _listed(value: Any) -> list[str]:
    return [value] if isinstance(value, str) else list(value)


def _as_input(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, tuple) else str(value)

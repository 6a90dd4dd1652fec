"""Which of the repository's workflows start on the bot's pull requests, and what to say of the others."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from bot.github.address import BRANCH_STEM
from bot.github.workflow import UNREADABLE, parsed
from bot.report.markup import code

Start = Literal["pull_request", "push", "push elsewhere"]
ON_PUSH = (
    "CI that runs on `push` only will not start on the bot's commits: {}. A push under the Actions token "
    "starts no workflow. Add `pull_request` to its `on:`, or let the bot act as a GitHub App."
)
ON_PUSH_ELSEWHERE = (
    "No workflow will start on the bot's commits. These run only on a push to other branches: {}. "
    "Add `pull_request` to the `on:` of those that are CI."
)


@dataclass(frozen=True)
class Ci:
    name: str
    start: Start


def ci_workflows(
    workflows: Mapping[str, bytes], branch: str = f"{BRANCH_STEM}/issue-1", base: str | None = None
) -> list[Ci]:
    """Those that commits on branches start, as they bear on a pull request from `branch` into `base`."""
    found = []
    for path, workflow in parsed(workflows):
        with suppress(*UNREADABLE, re.error):
            if start := _start(workflow["on"], branch, base):
                found.append(Ci(str(workflow.get("name") or path), start))
    return found


def ci_warning(workflows: Sequence[Ci], *, pushes_start: bool) -> str | None:
    """Beside CI that runs on the bot's branch, a workflow for other branches is taken for a deployment."""

    def named(start: Start) -> str:
        return ", ".join(code(each.name) for each in workflows if each.start == start)

    if named("push"):
        return None if pushes_start else ON_PUSH.format(named("push"))
    if workflows and not named("pull_request"):
        return ON_PUSH_ELSEWHERE.format(named("push elsewhere"))
    return None


def _start(on: Any, branch: str, base: str | None) -> Start | None:
    events = {name: (on[name] if isinstance(on, dict) else None) or {} for name in _listed(on)}
    if (filters := events.get("pull_request")) is not None:
        on_commits = {"opened", "synchronize"} & {*_listed(filters.get("types", "opened"))}
        if on_commits and (base is None or _admits(filters, base)):
            return "pull_request"
    if (filters := events.get("push")) is None or _on_tags_only(filters):
        return None
    return "push" if _admits(filters, branch) else "push elsewhere"


def _on_tags_only(filters: Mapping[str, Any]) -> bool:
    kinds = {name.removesuffix("-ignore") for name in filters}
    return "tags" in kinds and "branches" not in kinds


def _admits(filters: Mapping[str, Any], branch: str) -> bool:
    if "branches" in filters:
        return _matches(filters["branches"], branch)
    return not _matches(filters.get("branches-ignore", ()), branch)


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

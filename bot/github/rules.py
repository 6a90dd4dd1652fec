"""What would stop a push, as far as that can be learnt before there is anything to push."""

import operator
import re
from collections.abc import Callable
from contextlib import suppress

from bot.errors import ServiceError
from bot.github.clone import Clone
from bot.github.conventions import commit_message
from bot.github.hub import Hub
from bot.github.shapes import Rule, RuleParameters, Shape
from bot.github.workflow import read_workflows
from bot.run.outcome import Outcome
from bot.workspace.repository import BOT

READ_ONLY = (
    "The token may not push. Give it write access to contents, as `contents: write` does in a workflow."
)
_ON_MESSAGES = "commit_message_pattern"
_NEED_A_CHECKED_COMMIT = ("required_status_checks", "workflows")
_BAR_UPDATES = ("update", "pull_request", "merge_queue", "required_deployments", *_NEED_A_CHECKED_COMMIT)
_OPERATORS: dict[str, Callable[[str, str], object]] = {
    "starts_with": str.startswith,
    "ends_with": str.endswith,
    "contains": operator.contains,
    "regex": lambda text, pattern: re.search(pattern, text),
}


class _Ruleset(Shape):
    current_user_can_bypass: str | None = None


def rule_against(hub: Hub, branch: str, *, new: bool, merge: bool = False) -> str | None:
    """A sentence on the first rule that would refuse the bot's commit on the branch."""
    return _first_binding(hub, branch, lambda rule: _refuses(hub, rule, branch, new=new, merge=merge))


def rule_against_unfinished(clone: Clone, branch: str, outcome: Outcome) -> str | None:
    """The model, which was told the rule on messages, has written none for work that it did not finish."""
    if outcome.ending == "done":
        return None
    message = commit_message(clone.repository, outcome)
    reason = _first_binding(
        clone.hub, branch, lambda rule: rule.type == _ON_MESSAGES and _breaks(rule.parameters, message)
    )
    return reason and f"{reason} Unfinished work has no summary yet that could meet it."


def obstacle_to_update(clone: Clone, branch: str, head: str, merge: str | None) -> str | None:
    """Why a commit after `head`, or a merge into it, could not be pushed."""
    if not clone.may_push(head):
        return READ_ONLY
    if merge and (path := _merged_workflow(clone, head, merge)) and not clone.hub.may_change_workflows():
        return f"Both branches change `{path}`, and the token may not push a new version of a workflow."
    return rule_against(clone.hub, branch, new=False, merge=merge is not None)


def requires_signatures(hub: Hub, *branches: str) -> bool:
    return any(rule.type == "required_signatures" for branch in branches for rule in hub.rules(branch))


def message_hint(hub: Hub, branch: str) -> str | None:
    """For the model, whose summary becomes the commit's message."""
    demands = [str(rule.parameters) for rule in hub.rules(branch) if rule.type == _ON_MESSAGES]
    return f"GitHub refuses the commit unless your summary {' and '.join(demands)}." if demands else None


def _first_binding(hub: Hub, branch: str, refuses: Callable[[Rule], bool]) -> str | None:
    for rule in hub.rules(branch):
        if refuses(rule) and _binds(hub, rule):
            demand = f" ({rule.parameters})" if rule.parameters.pattern else ""
            return f"The rule `{rule.type}`{demand} keeps the bot from pushing to `{branch}`."
    return None


def _refuses(hub: Hub, rule: Rule, branch: str, *, new: bool, merge: bool) -> bool:
    match rule.type:
        case "creation":
            return new
        case "branch_name_pattern":
            return new and _breaks(rule.parameters, branch)
        case "required_linear_history":
            return merge
        case "required_signatures":
            return hub.has_personal_token()
        case "commit_author_email_pattern" | "committer_email_pattern":
            signed = hub.session.settings.sign_commits or requires_signatures(hub, branch, hub.default_branch)
            return not signed and _breaks(rule.parameters, BOT.email)  # GitHub fills in a signed commit's
    if new:
        return rule.type in _NEED_A_CHECKED_COMMIT and not rule.parameters.do_not_enforce_on_create
    return rule.type in _BAR_UPDATES


def _breaks(demand: RuleParameters, text: str) -> bool:
    with suppress(KeyError, re.error):  # GitHub has the last word on what cannot be read here
        return bool(_OPERATORS[demand.operator](text, demand.pattern)) == demand.negate
    return False


def _binds(hub: Hub, rule: Rule) -> bool:
    """Only if GitHub says that the bot may not bypass it. Where it does not say, the push decides."""
    with suppress(ServiceError):
        ruleset = rule.ruleset_id and hub.api.get(f"{hub.path}/rulesets/{rule.ruleset_id}", _Ruleset)
        return bool(ruleset and ruleset.current_user_can_bypass in ("never", "pull_requests_only"))
    return False


def _merged_workflow(clone: Clone, head: str, merge: str) -> str | None:
    """One that the merge would leave as neither side has it."""
    trees = clone.repository.merge(head, merge)[0], head, merge
    merged, *sides = (read_workflows(clone.repository, tree) for tree in trees)
    return next(
        (path for path, text in merged.items() if all(text != side.get(path) for side in sides)), None
    )

"""Puts a judged tree on a branch: pushed, or made through the API where it should be signed."""

import re
from contextlib import suppress
from urllib.parse import quote

from pydantic import AliasPath, Field

from bot.errors import GitError, ServiceError
from bot.github.clone import UNDECIDED, Clone
from bot.github.conventions import commit_message
from bot.github.credentials import App
from bot.github.rules import requires_signatures
from bot.github.shapes import Shape
from bot.github.workflow import read_workflows
from bot.run.outcome import Outcome

UNSIGNED = (
    "The commit is not signed: GitHub signs for the Actions token and for Apps, not for personal tokens."
)
_OVER_WORKFLOWS = re.compile(rf"refusing to allow an? [\w ]+ to create or update workflow|{UNDECIDED}")


class _Commit(Shape):
    sha: str
    tree: str = Field(validation_alias=AliasPath("tree", "sha"))
    verified: bool = Field(validation_alias=AliasPath("verification", "verified"))


class BaseMoved(GitError):
    """The push would bring back older workflows, which GitHub takes for a change to them."""

    def __init__(self, branch: str, tip: str) -> None:
        super().__init__(f"The workflows of `{branch}` changed during the run, so GitHub refused the push.")
        self.tip = tip


def land(clone: Clone, outcome: Outcome, branch: str, base: str, *, new: bool) -> tuple[str, tuple[str, ...]]:
    """Return the commit, once the branch is seen to have it, and anything to disclose. It never forces."""
    assert outcome.publishable and outcome.change  # noqa: PT018
    try:
        return _land(clone, outcome, branch, base, new=new)
    except GitError as error:
        if not _OVER_WORKFLOWS.search(str(error)):
            raise
        if base == clone.hub.default_branch and (new or len(outcome.change.parents) > 1):
            tip, repository = clone.fetch(f"refs/heads/{base}"), clone.repository
            if read_workflows(repository, tip) != read_workflows(repository, outcome.change.base):
                raise BaseMoved(base, tip) from error
        if not (isinstance(app := clone.hub.api.credentials, App) and app.widen_to_workflows()):
            raise
    return _land(clone, outcome, branch, base, new=new)


def _land(
    clone: Clone, outcome: Outcome, branch: str, base: str, *, new: bool
) -> tuple[str, tuple[str, ...]]:
    assert outcome.change
    change, message = outcome.change, commit_message(clone.repository, outcome)
    commit = clone.repository.commit(change.tree, change.parents, message)
    if not (clone.hub.session.settings.sign_commits or requires_signatures(clone.hub, branch, base)):
        try:
            clone.push(commit, f"refs/heads/{branch}")
        except GitError as error:
            if "verified signatures" not in str(error):  # only an administrator can read such a protection
                raise
        else:
            return commit, ()
    signed = _signed(clone, commit, {"message": message, "tree": change.tree, "parents": change.parents})
    _move(clone, branch, signed.sha, new=new)
    return signed.sha, () if signed.verified else (UNSIGNED,)


def _signed(clone: Clone, unsigned: str, fields: dict[str, object]) -> _Commit:
    """Git carries the tree, so modes, links and any number of files arrive as they are, in one request."""
    hub = clone.hub
    carrier = f"refs/greenpatch/signing/{hub.session.record.name}-{unsigned[:12]}"
    clone.push(unsigned, carrier)
    try:
        signed = hub.api.send("POST", f"{hub.path}/git/commits", _Commit, fields)
    finally:
        with suppress(ServiceError):
            hub.api.send("DELETE", f"{hub.path}/git/{carrier}", object)
    if signed.tree != fields["tree"]:
        raise ServiceError("The commit that GitHub made does not hold the tested tree, so it was not used.")
    return signed


def _move(clone: Clone, branch: str, commit: str, *, new: bool) -> None:
    """As with a push, the branch's tip decides and not the reply, which may have been lost."""
    api, refs = clone.hub.api, f"{clone.hub.path}/git/refs"
    reason = ""
    try:
        if new:
            api.send("POST", refs, object, {"ref": f"refs/heads/{branch}", "sha": commit})
        else:
            api.send("PATCH", f"{refs}/heads/{quote(branch)}", object, {"sha": commit, "force": False})
    except ServiceError as error:
        reason = str(error)
    if clone.tip(branch) != commit:
        raise GitError(f"The branch {branch} did not take the commit. {reason}")

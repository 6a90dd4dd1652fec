"""The parts of GitHub's objects that the bot reads. Events and the REST API share them."""

from datetime import datetime
from typing import Annotated

from pydantic import AliasPath, BaseModel, BeforeValidator, ConfigDict, Field

Text = Annotated[str, BeforeValidator(lambda value: value or "")]
"""GitHub sends null for an empty body."""
GHOST = "ghost"
"""What GitHub calls an account that was deleted."""
_FAILURES = ("failure", "timed_out")


def is_bot(login: str) -> bool:
    return login.endswith("[bot]")


class Shape(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Post(Shape):
    id: int
    author: str = Field(GHOST, validation_alias=AliasPath("user", "login"))
    author_association: str = "NONE"
    body: Text = ""
    body_html: Text = ""


class Comment(Post):
    created_at: datetime
    updated_at: datetime


class InlineComment(Comment):
    node_id: str
    pull_request_review_id: int | None = None
    in_reply_to_id: int | None = None
    path: str
    start_line: int | None = None
    line: int | None = None
    """None once the line has changed, or for a comment on a whole file."""
    diff_hunk: str = ""

    @property
    def root(self) -> int:
        """The first comment of its thread, to which every reply is addressed."""
        return self.in_reply_to_id or self.id

    @property
    def place(self) -> str:
        span = "-".join(str(line) for line in (self.start_line, self.line) if line)
        return f"{self.path}:{span}" if self.line else f"{self.path} (no current line)"


class Review(Post):
    state: str
    submitted_at: datetime | None = None


class Issue(Comment):
    number: int
    title: str
    state: str
    html_url: str
    pull_request: object = None
    """Present where the issue is the conversation of a pull request."""


class Pull(Issue):
    node_id: str
    draft: bool = False
    merged_at: datetime | None = None
    branch: str = Field(validation_alias=AliasPath("head", "ref"))
    head: str = Field(validation_alias=AliasPath("head", "sha"))
    head_repository: str = Field("", validation_alias=AliasPath("head", "repo", "full_name"))
    base_branch: str = Field(validation_alias=AliasPath("base", "ref"))
    base: str = Field(validation_alias=AliasPath("base", "sha"))
    base_repository: str = Field(validation_alias=AliasPath("base", "repo", "full_name"))

    @property
    def from_fork(self) -> bool:
        return self.head_repository != self.base_repository


class WorkflowRun(Shape):
    id: int
    workflow_id: int
    name: Text = ""
    event: str
    actor: str = Field(GHOST, validation_alias=AliasPath("actor", "login"))
    conclusion: str | None
    updated_at: datetime
    head_branch: Text = ""
    head_sha: str
    head_repository: str = Field("", validation_alias=AliasPath("head_repository", "full_name"))

    @property
    def is_ci(self) -> bool:
        """Review events start runs at a pull request's head too, among them the bot's own."""
        return self.event in ("push", "pull_request")

    @property
    def failed(self) -> bool:
        return self.conclusion in _FAILURES


class Job(Shape):
    id: int
    name: str
    conclusion: str | None

    @property
    def failed(self) -> bool:
        return self.conclusion in _FAILURES


class RuleParameters(Shape):
    operator: str = ""
    pattern: str = ""
    negate: bool = False
    do_not_enforce_on_create: bool = False

    def __str__(self) -> str:
        verb = "matches" if self.operator == "regex" else self.operator.replace("_", " ")
        return f"{'never ' * self.negate}{verb} `{self.pattern}`"


class Rule(Shape):
    type: str
    ruleset_id: int | None = None
    parameters: RuleParameters = Field(default_factory=RuleParameters)

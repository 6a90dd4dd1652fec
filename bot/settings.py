"""Every setting, declared once. Each is a flag, an action input, a variable and perhaps a key in the file."""

import ast
import difflib
import json
import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from enum import Enum
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, PydanticBaseSettingsSource, SettingsConfigDict

from bot.errors import InputError

CONFIG_PATH = ".github/greenpatch.toml"
MAX_CONFIG_BYTES = 1_000_000
VARIABLE_PREFIX = "GREENPATCH_"
INPUTS_VARIABLE = "GREENPATCH_ACTION_INPUTS"
"""The action hands over its inputs as one JSON object, so that an empty one hides no variable."""


class Scope(Enum):
    OPERATOR = "operator"
    """It decides where a secret goes or weakens isolation, so no file in the repository may set it."""
    SECRET = "secret"
    """The operator's, and never a flag: any process can read another's arguments."""


def _lines(value: object) -> object:
    """A list, or one item a line."""
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list | tuple) or not all(isinstance(item, str) for item in items):
        raise ValueError("expected text, or a list of texts")
    found = [item.strip() for item in (value.splitlines() if isinstance(value, str) else items)]
    if any("\N{NO-BREAK SPACE}" in item for item in found):  # a rule with one would silently never match
        raise ValueError("it holds a no-break space, as pasted text may. Type a plain space")
    return [item for item in found if item]


def _words(value: object) -> object:
    return re.findall(r"[^\s,]+", value) if isinstance(value, str) else value


def _commands(lines: tuple[str, ...]) -> tuple[str, ...]:
    return () if [line.lower() for line in lines] == ["none"] else lines


def _price(value: object) -> object:
    if isinstance(value, str) and value.count(",") != 1:
        raise ValueError("expected INPUT,OUTPUT in USD per million tokens, such as 2,10")
    return value.split(",") if isinstance(value, str) else value


def _url(value: str) -> str:
    if not re.match(r"https?://[^/\s]+", value, re.IGNORECASE):
        raise ValueError("expected an address that starts with http:// or https://")
    return value.rstrip("/")


def _number(value: object) -> object:
    if isinstance(value, bool):  # which would pass for 0 or 1
        raise ValueError("expected a number")
    return value


Count = Annotated[int, BeforeValidator(_number)]
Number = Annotated[float, Field(allow_inf_nan=False), BeforeValidator(_number)]
Lines = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_lines)]
Words = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_words)]
Commands = Annotated[Lines, AfterValidator(_commands)]
Amount = Annotated[Number, Field(ge=0)]
Price = Annotated[tuple[Amount, Amount], NoDecode, BeforeValidator(_price)]
Url = Annotated[str, AfterValidator(_url)]
AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
OPERATOR, SECRET = Scope.OPERATOR, Scope.SECRET


class Settings(BaseSettings):
    model_config = SettingsConfigDict(frozen=True, str_strip_whitespace=True)

    model: Annotated[str | None, OPERATOR] = None
    """`anthropic:NAME`, `openai:NAME`, `chat:NAME` or a preset such as `ollama:NAME`. Default: by the key."""
    base_url: Annotated[Url | None, OPERATOR] = None
    """The model's endpoint. For `chat:` and `openai:` it ends in `/v1`."""
    api_key: Annotated[SecretStr | None, SECRET] = None
    """The model's key. Default: the provider's usual variable."""
    price: Annotated[Price | None, OPERATOR] = None
    """`INPUT,OUTPUT` in USD per million tokens, for a model whose price is not known."""
    context_window: Annotated[int | None, OPERATOR] = Field(None, ge=4000)
    """The model's window in tokens, where it is not known."""
    effort: Annotated[Literal["low", "medium", "high", "xhigh", "max"] | None, AnyCase] = None
    """How hard the model reasons. Default: the provider's."""
    helper_model: Annotated[str | None, OPERATOR] = None
    """A cheaper model for sub-agents."""
    retry_model: Annotated[str | None, OPERATOR] = None
    """A stronger model for the attempts after the first."""
    approval_model: Annotated[str | None, OPERATOR] = None
    """A model that judges the actions which no rule covers."""

    max_iterations: Count = Field(100, ge=1)
    """The most model replies in a run, whoever asks for them."""
    max_minutes: Number = Field(30, gt=0)
    """The most time that a run takes."""
    max_cost_usd: Amount = 3.0
    """The most that a run spends on models."""
    max_issue_cost_usd: Amount | None = None
    """The most that all runs on one issue or pull request spend together."""
    attempts: Count = Field(1, ge=1)
    """How often a run may start afresh after a failed gate, the first try included."""

    setup: Commands | None = None
    """Commands that install dependencies, with a network. Default: discovered."""
    build: Commands | None = None
    """Commands that build each judged tree, offline. Default: discovered."""
    test: Commands | None = None
    """Commands that run the tests. Default: discovered."""
    lint: Commands | None = None
    """Commands that run linters, type checkers and formatters in check mode. Default: discovered."""
    old_failures: Annotated[Literal["review", "fail"], AnyCase] = "review"
    """The verdict for failures that the base has too."""
    protected: Lines = ()
    """Further paths that no change may touch, as `.gitignore` patterns."""
    max_changed_lines: Count = Field(3000, ge=1)
    """The largest change, lock files aside."""
    second_look: bool = True
    """Whether a fresh context reads the change before it is published."""

    allow: Lines = ()
    """Actions that need no approval, as `TOOL` or `TOOL(PATTERN)`."""
    ask: Lines = ()
    """Actions that need a person's approval."""
    deny: Lines = ()
    """Actions that are refused. A reason for the model may follow ` # `."""
    notes: bool = False
    """Whether the model may propose short notes for later runs."""

    label: Annotated[str, OPERATOR] = "greenpatch"
    """The label that starts a fix."""
    assignee: Annotated[str | None, OPERATOR] = None
    """An account whose assignment to an issue starts a fix."""
    allowed_bots: Annotated[Words, OPERATOR] = ()
    """Bot accounts that may ask, such as `triage[bot]`."""
    goal: str | None = None
    """What a scheduled or dispatched refactoring should achieve. Default: it picks a target."""
    plan_first: bool = False
    """Whether a fix on an issue always starts with a plan for a person to approve."""
    max_ci_repairs: Count = Field(2, ge=0)
    """The most rounds of repair on one pull request when its CI fails."""
    max_open_refactors: Count = Field(3, ge=1)
    """No refactoring starts while this many are open."""
    max_refactor_lines: Count = Field(400, ge=1)
    """The largest refactoring."""
    sign_commits: bool = False
    """Whether to commit through the API, which signs, even where no rule requires it."""
    record: Annotated[Literal["ref", "artifact"], AnyCase] = "ref"
    """Whether a run's record is pushed to `refs/greenpatch/runs/`, or kept to the artifact."""
    github_token: Annotated[SecretStr | None, SECRET] = None
    """A token for GitHub. Default: `GITHUB_TOKEN`."""
    app_id: Annotated[str | None, OPERATOR] = None
    """A GitHub App to act as, in place of a token."""
    app_private_key: Annotated[SecretStr | None, SECRET] = None
    """That App's private key."""

    sandbox: Annotated[Literal["auto", "bubblewrap", "landlock", "none"], AnyCase, OPERATOR] = "auto"
    """What confines commands. `auto` never picks `none`."""
    network: Annotated[Words, OPERATOR] = ()
    """Hosts that the agent and the checks may reach, such as `example.org` or `localhost:5432`."""
    pass_env: Annotated[Words, OPERATOR] = ()
    """Names of variables to pass into the sandbox."""
    doc_hosts: Annotated[Words, OPERATOR] = ()
    """Hosts whose pages the model may read."""
    mcp_servers: Annotated[str | None, OPERATOR] = None
    """MCP servers in the usual `mcpServers` JSON form, or the path of such a file."""
    publish_mcp_results: Annotated[bool, OPERATOR] = False
    """Whether results from MCP servers go into the record."""
    runs_dir: Annotated[Path | None, OPERATOR] = None
    """Where records are kept. Default: `~/.local/state/greenpatch/runs`."""

    @classmethod
    def settings_customise_sources(
        cls, settings_cls: type[BaseSettings], init_settings: PydanticBaseSettingsSource, *_: Any, **__: Any
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        """`load` merges the sources itself, so that an error can say where a value came from."""
        return (init_settings,)


def descriptions() -> dict[str, str]:
    """Each setting's docstring. Pydantic's own way to read them is several times slower."""
    module = ast.parse(Path(__file__).read_bytes())
    (declared,) = (node for node in module.body if isinstance(node, ast.ClassDef) and node.name == "Settings")
    return {
        ast.unparse(field.target): ast.literal_eval(after.value)
        for field, after in pairwise(declared.body)
        if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr)
    }


def scope(name: str) -> Scope | None:
    return next((mark for mark in Settings.model_fields[name].metadata if isinstance(mark, Scope)), None)


def hyphenated(name: str) -> str:
    return name.replace("_", "-")


Given = tuple[str, object, str]
"""A setting's name, its value and where that came from."""


def load(flags: Mapping[str, object] | None = None, environ: Mapping[str, str] = os.environ) -> Settings:
    """The operator's settings: flags and action inputs, then variables."""
    given: list[Given] = []
    for name in Settings.model_fields:
        variable = VARIABLE_PREFIX + name.upper()
        given.append((name, environ.get(variable), f"the variable {variable}"))
    given += _inputs(environ.get(INPUTS_VARIABLE, ""))
    given += [(name, value, f"the flag --{hyphenated(name)}") for name, value in (flags or {}).items()]
    return _validate({}, [item for item in given if item[1] is not None and str(item[1]).strip()])


def with_file(operator: Settings, content: bytes | None) -> Settings:
    """Fill what the operator left unset from the repository's configuration file."""
    given = list(_file(content or b""))
    _validate({}, given)  # a wrong value is an error even while the operator overrides it
    chosen = {name: getattr(operator, name) for name in operator.model_fields_set}
    return _validate(chosen, [item for item in given if item[0] not in chosen])


def _inputs(text: str) -> Iterator[Given]:
    try:
        inputs = json.loads(text or "{}").items()
    except (ValueError, AttributeError):
        raise InputError(f"{INPUTS_VARIABLE} is not a JSON object.") from None
    for key, value in inputs:
        if (name := key.replace("-", "_")) in Settings.model_fields:
            yield name, value, f"the action input {key}"


def _file(content: bytes) -> Iterator[Given]:
    if len(content) > MAX_CONFIG_BYTES:
        raise InputError(f"{CONFIG_PATH} is larger than {MAX_CONFIG_BYTES:,} bytes.")
    try:
        table = tomllib.loads(content.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{CONFIG_PATH} is not valid TOML in UTF-8: {error}") from error
    seen = set()
    for key, value in table.items():
        name = key.strip().lower().replace("-", "_")
        if name not in Settings.model_fields:
            if isinstance(value, dict):
                raise InputError(f"{CONFIG_PATH} has no tables. Remove the heading `[{key}]`.")
            (nearest,) = difflib.get_close_matches(name, Settings.model_fields, n=1, cutoff=0)
            raise InputError(f"`{key}` in {CONFIG_PATH} is not a setting. Did you mean `{nearest}`?")
        if scope(name):
            raise InputError(
                f"`{key}` cannot be set in {CONFIG_PATH}, because it is the operator's alone. "
                f"Use the action input {hyphenated(name)} or the variable {VARIABLE_PREFIX}{name.upper()}."
            )
        if name in seen:
            raise InputError(f"`{name}` is set twice in {CONFIG_PATH}.")
        seen.add(name)
        if str(value).strip():
            yield name, value, CONFIG_PATH


def _validate(valid: Mapping[str, object], given: list[Given]) -> Settings:
    """Later values win."""
    values: dict[str, Any] = {**valid, **{name: value for name, value, _ in given}}
    try:
        return Settings(**values)
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        origin = next(origin for other, _, origin in reversed(given) if other == name)
        shown = "" if scope(name) is SECRET else re.sub(r"//.*@", "//", f" = {values[name]!r}")  # no login
        reason = problem["msg"].removeprefix("Value error, ")
        raise InputError(f"`{name}`{shown}, from {origin}, is wrong: {reason}.") from None

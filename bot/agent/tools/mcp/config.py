"""The `mcp_servers` setting, in the `mcpServers` form that other clients use."""

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, StringConstraints, TypeAdapter, ValidationError, model_validator

from bot.errors import InputError
from bot.settings import MAX_CONFIG_BYTES, AnyCase, Url

VARIABLE = re.compile(r"\$\{(\w+)(?::-([^}]*))?\}")
SECRET_NAME = re.compile(r"token|key|secret|passw|auth|credential|cookie", re.IGNORECASE)
PUBLIC_VARIABLE = re.compile(
    r"HOME|PATH|PWD|TMPDIR|USER|(?:GITHUB|RUNNER)_\w*(?:URL|REPOSITORY|OWNER|REF|SHA)"
)


class Server(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    type: Annotated[Literal["stdio", "http", "streamable-http"] | None, AnyCase] = None
    command: str | None = None
    args: list[str] = []
    env: dict[str, str] = {}
    url: Url | None = None
    headers: dict[str, str] = {}

    @model_validator(mode="after")
    def _has_one_address(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("a server needs either `command` or `url`")
        return self


Name = Annotated[str, StringConstraints(pattern=r"^[\w-]+$")]


def load_servers(
    setting: str, on_secret: Callable[[str], None], environ: Mapping[str, str] = os.environ
) -> dict[str, Server]:
    """`setting` is JSON, or the path of a file of it. No error quotes a value, which might be a secret."""
    used: dict[str, str] = {}

    def variable(match: re.Match[str]) -> str:
        name, default = match.groups()
        if environ.get(name):
            return used.setdefault(name, environ[name])
        if default is None:
            raise InputError(f"`mcp_servers` uses the variable {name}, which is not set.")
        return default

    try:
        servers = TypeAdapter(dict[Name, Server]).validate_python(_expanded(_enabled(setting), variable))
    except ValidationError as error:
        problem = error.errors()[0]
        place, reason = ".".join(map(str, problem["loc"])), problem["msg"].removeprefix("Value error, ")
        raise InputError(f"`mcp_servers` is wrong at `{place}`: {reason}.") from None
    for secret in _secrets(servers, used):
        # A folder's name is no secret, and masking it would garble every log.
        if not (secret.startswith("/") and os.access(secret, os.F_OK)):
            on_secret(secret)
    return servers


def _enabled(setting: str) -> dict[str, Any]:
    try:
        document = json.loads(setting if setting.startswith(("{", "[")) else _read(setting))
    except ValueError as error:
        raise InputError(f"`mcp_servers` is not valid JSON: {error}.") from None
    entries = document.get("mcpServers", document) if isinstance(document, dict) else None
    if not isinstance(entries, dict) or not all(isinstance(entry, dict) for entry in entries.values()):
        raise InputError('`mcp_servers` must have the form {"mcpServers": {"NAME": {…}}}.')
    return {name: entry for name, entry in entries.items() if entry.get("disabled") is not True}


def _secrets(servers: Mapping[str, Server], variables: Mapping[str, str]) -> Iterator[str]:
    yield from (value for name, value in variables.items() if not PUBLIC_VARIABLE.fullmatch(name))
    for server in servers.values():
        for name, value in (server.env | server.headers).items():
            if SECRET_NAME.search(name):
                yield re.sub(r"^(?i:bearer|basic|token) +", "", value)


def _read(path: str) -> bytes:
    try:
        with Path(path).expanduser().open("rb") as file:
            content = file.read(MAX_CONFIG_BYTES + 1)
    except OSError as error:
        raise InputError(
            f"`mcp_servers` is neither JSON nor a file that can be read: {error.strerror}."
        ) from None
    if len(content) > MAX_CONFIG_BYTES:
        raise InputError(f"The file that `mcp_servers` names is larger than {MAX_CONFIG_BYTES:,} bytes.")
    return content


def _expanded(value: Any, variable: Callable[[re.Match[str]], str]) -> Any:
    """Expanding after parsing keeps a variable's quotes and backslashes from changing the structure."""
    if isinstance(value, dict):
        return {key: _expanded(item, variable) for key, item in value.items()}
    if isinstance(value, list):
        return [_expanded(item, variable) for item in value]
    return VARIABLE.sub(variable, value) if isinstance(value, str) else value

"""Talks to MCP servers through the official SDK, whose event loop runs in a thread of its own."""

import asyncio
import json
import logging
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager
from pathlib import Path
from typing import Any, TypeVar

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import MCPError
from mcp.types import (
    CONNECTION_CLOSED,
    METHOD_NOT_FOUND,
    BlobResourceContents,
    ContentBlock,
    TextResourceContents,
)

from bot.agent.lines import readable
from bot.agent.tools.mcp.catalogue import Entry
from bot.agent.tools.mcp.config import Server
from bot.agent.tools.tool import Output
from bot.agent.tools.waiting import before
from bot.deadline import Deadline
from bot.errors import ServiceError
from bot.models.messages import Json

START_SECONDS = 60
CALL_SECONDS = 120
MAX_PAGES = 100
MAX_STARTS = 2
T = TypeVar("T")


class Connections:
    """Starts a server when it is first needed, and once more if it dies. Failures are `ServiceError`s."""

    def __init__(self, servers: Mapping[str, Server], scratch: Path, deadline: Deadline) -> None:
        # The SDK logs tracebacks, with whatever a server sent, where no redactor would see them.
        logging.getLogger("mcp").setLevel(logging.CRITICAL + 1)
        self._deadline = deadline
        self._connections = {name: _Connection(server, scratch) for name, server in servers.items()}
        self._stack = ExitStack()
        self._portal = self._stack.enter_context(start_blocking_portal())

    def close(self) -> None:
        async def stop_all() -> None:
            await asyncio.gather(*(connection.stop() for connection in self._connections.values()))

        with self._stack:
            self._portal.call(stop_all)
            self._portal.call(self._portal.stop, True)  # a signal may have left a request waiting

    def catalogue(self, server: str) -> list[Entry]:
        return self._ask(server, lambda client: _catalogue(client, server))

    def call(self, server: str, name: str, arguments: Json) -> Output:
        result = self._ask(server, lambda client: client.call_tool(name, dict(arguments)))
        text = "\n".join(map(_text, result.content))
        if not text and result.structured_content is not None:
            text = json.dumps(result.structured_content, ensure_ascii=False)
        return Output(text, bool(result.is_error))

    def read(self, server: str, url: str) -> Output:
        return Output(
            "\n".join(map(_text, self._ask(server, lambda client: client.read_resource(url)).contents))
        )

    def _ask(self, server: str, request: Callable[[Client], Awaitable[T]]) -> T:
        connection = self._connections[server]
        try:
            return self._portal.call(connection.ask, request, self._deadline)
        except Exception as error:  # the SDK passes on whatever its transports and validators raise
            self._deadline.check()
            raise ServiceError(f"The MCP server {server} failed: {_reason(error)}") from error


class _Connection:
    """The SDK must be left in the task that entered it, so one task holds each client open."""

    def __init__(self, server: Server, scratch: Path) -> None:
        self._server = server
        self._folder = Path(tempfile.mkdtemp(prefix="mcp-", dir=scratch))
        self._errors = self._folder.with_suffix(".log")
        self._starts = 0
        self._holder: asyncio.Task[None] | None = None
        self._client: asyncio.Future[Client]

    async def ask(self, request: Callable[[Client], Awaitable[T]], deadline: Deadline) -> T:
        client = await self._start(deadline)
        try:
            return await before(deadline.within(CALL_SECONDS), request(client))
        except MCPError as error:
            if error.code == CONNECTION_CLOSED:
                await self.stop()
            raise

    async def stop(self) -> None:
        if self._holder:
            self._holder.cancel()
            await asyncio.gather(self._holder, return_exceptions=True)

    async def _start(self, deadline: Deadline) -> Client:
        if not self._holder or self._holder.done():
            if self._starts == MAX_STARTS:
                raise ServiceError("it is down for the rest of this run")
            self._starts += 1
            self._client = asyncio.get_running_loop().create_future()
            self._holder = asyncio.create_task(self._hold(self._client))
        try:
            return await before(deadline.within(START_SECONDS), asyncio.shield(self._client))
        except Exception as error:
            await self.stop()
            raise ServiceError(f"it did not start: {_reason(error)}{self._last_words()}") from error

    async def _hold(self, started: "asyncio.Future[Client]") -> None:
        try:
            async with self._connect() as client:
                started.set_result(client)
                await asyncio.Event().wait()
        except Exception as error:
            if not started.done():
                started.set_exception(error)

    @asynccontextmanager
    async def _connect(self) -> AsyncIterator[Client]:
        server = self._server
        async with AsyncExitStack() as stack:
            if server.url:
                http = await stack.enter_async_context(
                    httpx2.AsyncClient(headers=server.headers, timeout=None)
                )
                transport = streamable_http_client(server.url, http_client=http)
            else:
                # An empty folder, since `npx`, `uvx` and `python -m` all run what they find in theirs.
                program = StdioServerParameters(
                    command=server.command or "", args=server.args, env=server.env, cwd=self._folder
                )
                transport = stdio_client(program, stack.enter_context(self._errors.open("w")))
            yield await stack.enter_async_context(Client(transport))

    def _last_words(self) -> str:
        if not self._errors.exists():
            return ""
        with self._errors.open("rb") as log:
            log.seek(max(0, self._errors.stat().st_size - 10_000))
            return "".join(f"\n{line}" for line in readable(log.read()).splitlines()[-3:])


async def _catalogue(client: Client, server: str) -> list[Entry]:
    entries = []
    if client.server_capabilities.tools is not None:
        async for page in _pages(client.list_tools):
            entries += [
                Entry(server, item.name, item.description or "", item.input_schema) for item in page.tools
            ]
    if client.server_capabilities.resources is not None:
        async for page in _pages(client.list_resources):
            entries += [Entry(server, item.uri, item.description or item.name) for item in page.resources]
        async for page in _pages(client.list_resource_templates):
            templates = page.resource_templates
            entries += [Entry(server, item.uri_template, item.description or item.name) for item in templates]
    return entries


async def _pages(listing: Callable[..., Awaitable[Any]]) -> AsyncIterator[Any]:
    cursor = None
    for _ in range(MAX_PAGES):
        try:
            page = await listing(cursor=cursor)
        except MCPError as error:
            if error.code == METHOD_NOT_FOUND:  # many servers have resources but no templates
                return
            raise
        yield page
        if not (cursor := page.next_cursor):
            return


def _text(content: ContentBlock | TextResourceContents | BlobResourceContents) -> str:
    if isinstance(content, BlobResourceContents):
        return f"[Binary content ({content.mime_type}) is left out.]"
    if isinstance(content, TextResourceContents) or content.type == "text":
        return content.text
    if content.type == "resource":
        return _text(content.resource)
    if content.type == "resource_link":
        return f"[The resource {content.uri}: {content.description or content.name}]"
    return f"[Binary content ({content.mime_type}) is left out.]"


def _reason(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return str(error) or type(error).__name__

"""Three fixed tools stand for every server, so that no catalogue costs tokens or changes the tool list."""

import io
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bot.agent.excerpt import excerpt
from bot.agent.lines import LINE_CHARS, split
from bot.agent.tools.mcp.catalogue import Entry, search
from bot.agent.tools.mcp.config import Server
from bot.agent.tools.tool import Output, Tool, tool
from bot.agent.view import WHOLE_BYTES
from bot.deadline import Deadline
from bot.errors import ServiceError
from bot.redaction import Redactor
from bot.trajectory.events import Emit, Noticed

if TYPE_CHECKING:
    from bot.agent.tools.mcp.connections import Connections

RESULT_PREFIX = "result:"


class McpTools:
    def __init__(
        self, servers: Mapping[str, Server], scratch: Path, deadline: Deadline, redactor: Redactor, emit: Emit
    ) -> None:
        self._servers = servers
        self._scratch = scratch
        self._deadline = deadline
        self._redactor = redactor
        self._emit = emit
        self._lock = threading.Lock()
        self._opened: Connections | None = None
        # Long results stay here and not among the logs, from where `read` would bring them into the record.
        self._long: dict[str, list[str]] = {}

    def tools(self, *, private: bool) -> list[Tool]:
        def mcp_find(query: str = "") -> Output:
            return self._answer(lambda: self._find(query), private)

        def mcp_call(name: str, arguments: dict[str, Any] | None = None) -> Output:
            """Call an MCP tool, named SERVER.TOOL."""
            server, _, inner = name.partition(".")
            return self._answer(lambda: self._for(server).call(server, inner, arguments or {}), private)

        def mcp_read(name: str, url: str = "", offset: int = 1) -> Output:
            """Read the resource at `url` of the MCP server `name`."""
            if name in self._long:
                return Output(self._page(name, max(offset, 1)), private=private)
            return self._answer(lambda: self._for(name).read(name, url), private)

        mcp_find.__doc__ = (
            f"Find tools and resources of the MCP servers {', '.join(self._servers)} by keywords."
        )
        return [tool(mcp_find), tool(mcp_call), tool(mcp_read)]

    def close(self) -> None:
        if self._opened:
            self._opened.close()

    def _for(self, server: str) -> "Connections":
        if server not in self._servers:
            raise ServiceError(f"No MCP server is called {server}. Servers: {', '.join(self._servers)}.")
        with self._lock:
            if not self._opened:
                from bot.agent.tools.mcp.connections import Connections  # the SDK takes most of a second

                self._opened = Connections(self._servers, self._scratch, self._deadline)
            return self._opened

    def _find(self, query: str) -> Output:
        problems = []

        def catalogue(server: str) -> list[Entry]:
            try:
                return self._for(server).catalogue(server)
            except ServiceError as error:
                self._emit(Noticed(f"The MCP server {server} is not available."))
                problems.append(str(error))
                return []

        pool = ThreadPoolExecutor()
        catalogues = pool.map(catalogue, self._servers)
        pool.shutdown(wait=False)  # a signal must not wait for a server
        entries = [entry for found in catalogues for entry in found]
        return Output("\n".join([search(entries, query), *sorted(problems)]).strip(), not entries)

    def _answer(self, ask: Callable[[], Output], private: bool) -> Output:
        try:
            output = ask()
        except ServiceError as error:
            output = Output(str(error), is_error=True)
        # A server holds secrets and may echo them. The model must not see them, let alone the record.
        text = self._redactor(output.text) or "[No output.]"
        return replace(output, text=text if len(text) <= WHOLE_BYTES else self._cut(text), private=private)

    def _cut(self, text: str) -> str:
        lines = [
            line[at : at + LINE_CHARS] for line in split(text) for at in range(0, len(line) or 1, LINE_CHARS)
        ]
        name = f"{RESULT_PREFIX}{len(self._long) + 1}"
        self._long[name] = lines
        shown = excerpt(io.BytesIO("\n".join(lines).encode(errors="replace")), self._deadline)
        return f'{shown}\n[Cut. mcp_read(name="{name}", offset=LINE) gives the rest.]'

    def _page(self, name: str, offset: int) -> str:
        rest = self._long[name][offset - 1 :]
        text = "\n".join(rest)
        if len(text) <= WHOLE_BYTES:
            return text or f"[{name} ends before line {offset}.]"
        page = text[:WHOLE_BYTES].rpartition("\n")[0]
        following = offset + page.count("\n") + 1
        return f"{page}\n[Go on from line {following}.]"

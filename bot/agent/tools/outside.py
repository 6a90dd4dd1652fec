"""The tools that reach outside systems. Each exists, and is imported, only where the operator allows it."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from bot.agent.tools.tool import Tool
from bot.deadline import Deadline
from bot.redaction import Redactor
from bot.settings import Settings
from bot.trajectory.events import Emit


@contextmanager
def outside_tools(
    settings: Settings,
    scratch: Path,
    deadline: Deadline,
    redactor: Redactor,
    emit: Emit,
    save: Callable[[str], str],
) -> Iterator[list[Tool]]:
    with ExitStack() as stack:
        tools = []
        if settings.mcp_servers:
            from bot.agent.tools.mcp.config import load_servers
            from bot.agent.tools.mcp.tools import McpTools

            if servers := load_servers(settings.mcp_servers, redactor.add):
                mcp = McpTools(servers, scratch, deadline, redactor, emit)
                stack.callback(mcp.close)
                tools += mcp.tools(private=not settings.publish_mcp_results)
        if settings.doc_hosts:
            from bot.agent.tools.pages import page_tool

            tools.append(page_tool(settings.doc_hosts, deadline, save))
        yield tools

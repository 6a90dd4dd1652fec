"""A small MCP server, written with the SDK. It speaks stdio, or HTTP on a socket that it inherits."""

import os
import socket
import sys
from pathlib import Path

import anyio
from mcp.server.mcpserver import Context, MCPServer

server = MCPServer("tracker", log_level="CRITICAL")


@server.tool()
def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


@server.tool()
def surroundings() -> str:
    return f"pid={os.getpid()} files={list(Path().iterdir())} token={os.environ.get('TOKEN')}"


@server.tool()
def authorised(context: Context) -> bool:
    return context.request_context.request.headers["authorization"] == "Bearer tracker-secret-1234"


@server.tool()
def build_log() -> str:
    return "\n".join("step FAILED" if n == 2000 else f"step {n} is done" for n in range(1, 4000))


@server.tool()
async def hang() -> None:
    await anyio.sleep_forever()


@server.tool()
def crash() -> None:
    os._exit(1)


@server.resource("tickets://12")
def ticket() -> str:
    """The ticket about sums."""
    return "Sums are wrong since Tuesday."


if __name__ == "__main__":
    if len(sys.argv) == 1:
        server.run()
    else:
        import uvicorn

        config = uvicorn.Config(server.streamable_http_app(), log_level="critical")
        uvicorn.Server(config).run([socket.socket(fileno=int(sys.argv[1]))])

"""Reads documentation pages, from the hosts that the operator allows and from no other."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace

import httpx

from bot.agent.tools.html_text import html_text
from bot.agent.tools.tool import Output, Tool, tool
from bot.agent.tools.waiting import before
from bot.agent.view import WHOLE_BYTES
from bot.deadline import Deadline
from bot.errors import ServiceError
from bot.hosts import HostPattern

PAGE_SECONDS = 30
MAX_PAGE_BYTES = 5_000_000
MAX_REDIRECTS = 5
PORTS = {"http": 80, "https": 443}
TEXT_TYPES = ("text/", "json", "xml", "yaml")
HEADERS = {"Accept": "text/markdown, text/html;q=0.9, */*;q=0.5", "Accept-Encoding": "identity"}
"""Uncompressed, so that the size limit holds for what is in memory."""


def page_tool(hosts: Sequence[str], deadline: Deadline, save: Callable[[str], str]) -> Tool:
    _patterns(hosts)  # a wrong entry is an error now, and not at the first page

    def read_page(url: str) -> Output:
        """Read a documentation page as text. Allowed hosts:"""
        try:
            text = asyncio.run(before(deadline.within(PAGE_SECONDS), _fetch(httpx.URL(url), hosts)))
        except (ServiceError, httpx.HTTPError, httpx.InvalidURL, TimeoutError, UnicodeError) as error:
            deadline.check()
            return Output(f"The page cannot be read: {str(error) or type(error).__name__}", is_error=True)
        if len(text) > WHOLE_BYTES:
            lines = text.count("\n") + 1
            text = (
                f"{text[:WHOLE_BYTES]}\n[Cut. All {lines} lines are in {save(text)}: read a range or grep.]"
            )
        return Output(text or "[The page has no text.]")

    plain = tool(read_page, parallel=True)
    return replace(
        plain, spec=replace(plain.spec, description=f"{plain.spec.description} {', '.join(hosts)}.")
    )


def is_allowed(url: httpx.URL, hosts: Sequence[str]) -> bool:
    if url.scheme not in PORTS or url.userinfo:
        return False
    host, port = url.raw_host.decode(), url.port or PORTS[url.scheme]
    return any(pattern.allows(host, port) for pattern in _patterns(hosts))


def _patterns(hosts: Sequence[str]) -> list[HostPattern]:
    return [HostPattern.parse(host, "doc_hosts") for host in hosts]


async def _fetch(url: httpx.URL, hosts: Sequence[str]) -> str:
    async with httpx.AsyncClient(headers=HEADERS, timeout=None) as client:
        for _ in range(MAX_REDIRECTS + 1):
            if not is_allowed(url, hosts):
                raise ServiceError(f"{url} is not an http(s) address on an allowed host: {', '.join(hosts)}.")
            async with client.stream("GET", url) as response:
                if not response.next_request:
                    return await _text(response)
                url = response.next_request.url
    raise ServiceError(f"it redirects more than {MAX_REDIRECTS} times.")


async def _text(response: httpx.Response) -> str:
    kind = response.headers.get("content-type", "text/plain").lower()
    if not response.is_success:
        raise ServiceError(f"the server answered {response.status_code}.")
    if not any(text_type in kind for text_type in TEXT_TYPES):
        raise ServiceError(f"it is {kind}, not text.")
    pieces, size = [], 0
    async for piece in response.aiter_text():
        pieces.append(piece)
        if (size := size + len(piece)) > MAX_PAGE_BYTES:
            raise ServiceError(f"it is larger than {MAX_PAGE_BYTES:,} bytes.")
    text = "".join(pieces).removeprefix("\ufeff").replace("\r\n", "\n")
    return html_text(text) if "html" in kind else text

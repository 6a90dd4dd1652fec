import httpx
import pytest

from bot.agent.tools.pages import MAX_PAGE_BYTES, is_allowed, page_tool
from bot.deadline import Deadline
from bot.errors import InputError, LimitReached
from tests.support.site import site

HTML = """<html><head><title>T</title><script>track()</script></head><body><nav><a href="/">Home</a></nav>
<h1>Caf\xe9 <a href="#top"></a></h1><p>Call   <code>brew()</code> &amp; see <a href="more.html">more</a>.</p>
<pre>if hot:
    brew()</pre><ul><li>One</li><li>Two</li></ul></body></html>"""
PAGES = {
    "/guide": (200, {"Content-Type": "text/html; charset=latin-1"}, HTML.encode("latin-1")),
    "/moved": (301, {"Location": "/guide"}, b""),
    "/loop": (302, {"Location": "/loop"}, b""),
    "/logo": (200, {"Content-Type": "image/png"}, b"\x89PNG"),
    "/long": (200, {}, b"A line.\n" * 5000),
    "/huge": (200, {}, b"x" * (MAX_PAGE_BYTES + 1)),
    "/silent": None,
}


def read(host, path, deadline=None, save=str):
    return page_tool([host], deadline or Deadline(), save).run({"url": f"http://{host}{path}"})


@pytest.fixture(scope="module")
def host():
    with site(PAGES) as (host, _):
        yield host


def test_a_page_becomes_text(host):
    assert read(host, "/moved").text == (
        "# Café\n\nCall brew() & see more <more.html>.\n\n```\nif hot:\n    brew()\n```\n\n- One\n- Two"
    )


def test_a_long_page_is_saved(host):
    saved = []

    text = read(host, "/long", save=lambda text: saved.append(text) or "logs/7").text

    assert "lines are in logs/7" in text[-100:]
    assert saved == ["A line.\n" * 5000]


@pytest.mark.parametrize(
    ("path", "reason"), [("/no", "404"), ("/loop", "redirects"), ("/logo", "not text"), ("/huge", "larger")]
)
def test_what_cannot_be_read_says_why(host, path, reason):
    result = read(host, path)

    assert result.is_error
    assert reason in result.text


def test_a_redirect_to_another_host_is_not_followed():
    with (
        site(PAGES) as (other, visits),
        site({"/": (302, {"Location": f"http://{other}/guide"}, b"")}) as (host, _),
    ):
        assert "allowed host" in read(host, "/").text
        assert visits == []


def test_a_silent_host_does_not_outlast_the_deadline(host):
    with pytest.raises(LimitReached):
        read(host, "/silent", Deadline(0.2))


@pytest.mark.parametrize(
    ("url", "allowed"),
    [
        ("https://DOCS.example.org/a", True),
        ("https://docs.example.org:443/", True),
        ("https://a.b.example.net/", True),
        ("https://docs.example.org:8443/", False),
        ("https://docs.example.org.example.com/", False),
        ("https://docs.example.org@example.com/", False),
        ("https://badexample.net/", False),
        ("ftp://docs.example.org/", False),
    ],
)
def test_hosts_match_exactly(url, allowed):
    assert is_allowed(httpx.URL(url), ["Docs.Example.org", "*.example.net"]) is allowed


def test_an_address_in_place_of_a_host_is_refused():
    with pytest.raises(InputError, match="in `doc_hosts` is not a host"):
        page_tool(["https://docs.example.org"], Deadline(), str)

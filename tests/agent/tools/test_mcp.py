import json
import os
import re
import signal
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

from bot.agent.tools.mcp.catalogue import Entry, search
from bot.agent.tools.mcp.config import load_servers
from bot.agent.tools.outside import outside_tools
from bot.deadline import Deadline
from bot.errors import InputError, Interrupted, LimitReached
from bot.redaction import Redactor
from bot.settings import Settings

ROOT = Path(__file__).parents[3]
TRACKER = {"command": sys.executable, "args": [str(ROOT / "tests/support/mcp_server.py")]}
EVERYTHING = {"command": str(ROOT / ".cache/node/node_modules/.bin/mcp-server-everything")}
SECRET = "tracker-secret-1234"


@pytest.fixture
def connect(tmp_path, monkeypatch):
    monkeypatch.setenv("TRACKER", SECRET)

    @contextmanager
    def connect(servers, deadline=None, **options):
        settings = Settings(mcp_servers=json.dumps({"mcpServers": servers}), **options)
        with outside_tools(settings, tmp_path, deadline or Deadline(100), Redactor(), print, str) as tools:
            by_name = {tool.spec.name: tool for tool in tools}
            yield lambda tool, **arguments: by_name[f"mcp_{tool}"].run(arguments)

    return connect


def test_without_settings_there_are_no_tools(tmp_path):
    with outside_tools(Settings(), tmp_path, Deadline(), Redactor(), print, str) as tools:
        assert tools == []


def test_a_stdio_server_beside_a_dead_one(connect):
    dead = {"command": sys.executable, "args": ["-c", "raise SystemExit('no licence')"]}
    tracker = TRACKER | {"env": {"TOKEN": "${TRACKER}"}}
    with connect({"tracker": tracker, "dead": dead, "absent": {"command": "no-such-program"}}) as mcp:
        found = mcp("find").text
        assert 'tracker.add: Add two numbers.\n  arguments: {"' in found
        assert "resource tickets://12 of tracker: The ticket about sums." in found
        assert re.search(r"server dead failed: it did not start.*\nno licence", found)
        assert "no-such-program" in found

        total = mcp("call", name="tracker.add", arguments={"a": 1, "b": 2})
        assert (total.text, total.is_error, total.private) == ("3", False, True)
        assert mcp("call", name="tracker.add", arguments={"a": "one"}).is_error
        assert "Servers: tracker, dead" in mcp("call", name="add").text
        assert mcp("read", name="tracker", url="tickets://12").text == "Sums are wrong since Tuesday."

        assert "\nstep FAILED\n" in mcp("call", name="tracker.build_log").text
        rest = mcp("read", name="result:1", offset=3998)
        assert (rest.text, rest.private) == ("step 3998 is done\nstep 3999 is done", True)

        assert mcp("call", name="tracker.crash").is_error
        restarted = mcp("call", name="tracker.surroundings").text
        pid = re.fullmatch(r"pid=(\d+) files=\[\] token=\[redacted\]", restarted)[1]

    assert not Path(f"/proc/{pid}").exists()


@pytest.mark.parametrize("server", [TRACKER, {"command": "sleep", "args": [600]}], ids=["call", "start"])
def test_a_hanging_server_does_not_outlast_the_deadline(connect, server):
    deadline = Deadline()
    with connect({"slow": server}, deadline) as mcp:
        if server is TRACKER:
            mcp("find")
        threading.Timer(0.3, deadline.cancel).start()
        with pytest.raises(LimitReached):
            mcp("call", name="slow.hang")


def test_a_signal_does_not_wait_for_a_server_to_start(connect):
    def interrupt(*_):
        raise Interrupted

    deadline = Deadline(30)
    previous = signal.signal(signal.SIGALRM, interrupt)
    signal.alarm(1)
    with pytest.raises(Interrupted), connect({"slow": {"command": "sleep", "args": [600]}}, deadline) as mcp:
        mcp("find")
    signal.signal(signal.SIGALRM, previous)

    assert not deadline.expired


def test_an_http_server_gets_its_headers_and_may_go_away(connect):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        command = [sys.executable, *TRACKER["args"], str(listener.fileno())]
        process = subprocess.Popen(command, pass_fds=[listener.fileno()])
    server = {"type": "http", "url": url, "headers": {"Authorization": "Bearer ${TRACKER}"}}
    with process, connect({"web": server}, publish_mcp_results=True) as mcp:
        try:
            answer = mcp("call", name="web.authorised")
        finally:
            process.kill()
            process.wait()

        assert (answer.text, answer.private) == ("true", False)
        assert all(mcp("call", name="web.authorised").is_error for _ in range(4))


@pytest.mark.rig
def test_the_reference_server(connect):
    with connect({"all": EVERYTHING | {"env": {"API_KEY": SECRET}}}) as mcp:
        assert mcp("find", query="echo").text.startswith("all.echo: ")
        assert mcp("call", name="all.echo", arguments={"message": "hi"}).text == "Echo: hi"
        assert '"API_KEY": "[redacted]"' in mcp("call", name="all.get-env").text
        assert "(image/png) is left out" in mcp("call", name="all.get-tiny-image").text
        url = re.search(r"resource (\S+architecture\S+) of", mcp("find", query="architecture").text)[1]
        assert "Architecture" in mcp("read", name="all", url=url).text


def test_a_large_catalogue_gives_the_best_matches_and_stays_small():
    entries = [
        Entry("hub", f"tool_{n}", "Does one of many things. " * 9, {"type": "object"}) for n in range(900)
    ]

    found = search([*entries, Entry("hub", "close_ticket", "Closes it.", {})], "close a ticket")

    assert found.startswith("hub.close_ticket: Closes it.")
    assert len(found) < 5000


def test_variables_are_expanded_and_secrets_reported(tmp_path):
    server = {
        "command": "${HOME}/bin/serve",
        "args": ["${QUOTED}", "${MODE:-quiet}", "${FOLDER}"],
        "env": {"API_TOKEN": "literal-secret", "REGION": "europe-west"},
    }
    file = tmp_path / "servers.json"
    off = {"command": "${UNSET}", "disabled": True}
    file.write_text(json.dumps({"mcpServers": {"a": server, "off": off}}), encoding="utf-8-sig")
    secrets = []

    servers = load_servers(str(file), secrets.append, {"HOME": "/h", "QUOTED": 'a"b', "FOLDER": os.sep})

    assert [(s.command, s.args) for s in servers.values()] == [("/h/bin/serve", ['a"b', "quiet", "/"])]
    assert secrets == ['a"b', "literal-secret"]


@pytest.mark.parametrize(
    ("setting", "complaint"),
    [
        ('{"a": ', "not valid JSON"),
        ("[]", "must have the form"),
        ("missing.json", "neither JSON nor a file"),
        ('{"a": {}}', "at `a`: a server needs either `command` or `url`"),
        ('{"a": {"url": "ftp://x"}}', "at `a.url`"),
        ('{"a": {"type": "sse", "url": "http://localhost"}}', "at `a.type`"),
        ('{"a": {"command": "${UNSET}"}}', "the variable UNSET, which is not set"),
    ],
)
def test_a_wrong_setting_names_its_fault(setting, complaint):
    with pytest.raises(InputError, match=complaint):
        load_servers(setting, print, {})

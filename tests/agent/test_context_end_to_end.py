"""What the model is shown, seen from its side of the wire, through the real command line."""

import json
import sys
from pathlib import Path

import pytest

from tests.support.model_server import ModelServer, call, say
from tests.support.projects import BUGGY, FIXED, NEW_TEST, commit, git
from tests.support.site import site

ROOT = Path(__file__).parents[2]
LARGE = "".join(f"def function_{n}(value):\n" + "    value += 1\n" * 19 for n in range(100))
NOISY_LOG = 'seq 20000 | awk \'{print "case_" $1, ($1 == 9000 ? "FAILED" : "PASSED")}\''
SECRET = "tracker-secret-1234"


def published(finished):
    """All that a run left for people to read."""
    record = Path(finished.json["trajectory"]).parent
    return finished.stderr + "".join(file.read_text() for file in record.iterdir() if file.is_file())


def test_a_fix_is_steered_and_its_results_earn_their_tokens(greenpatch, project):
    files = {
        "calc.py": BUGGY.replace("\n", "\r\n"),
        "large.py": LARGE,
        "AGENTS.md": "Be brief. @docs/style.md",
        "docs/style.md": "Name tests for behaviour.",
        "tests/CLAUDE.md": "One assertion a test.",
        ".claude/skills/sums/SKILL.md": "---\nname: sums\ndescription: How sums work\n---\nCarry the one.",
        ".github/greenpatch-notes.md": "The tests are quick.",
    }
    commit(project, files)
    script = [
        call("read", path="skill:sums"),
        call("bash", command="cat large.py"),
        call("read", path="large.py", offset=1, limit=900),
        call("bash", command="sed -n '100,200p' large.py"),
        call("bash", command=NOISY_LOG),
        call("edit", path="calc.py", old_text="    return a-b\n", new_text=""),
        call("edit", path="calc.py", old_text="b):\n    return a - b", new_text="b):\n    return (a + b"),
        call("edit", path="calc.py", old_text="(a + b", new_text="a + b"),
        call("write", path="tests/test_sum.py", content=NEW_TEST),
        say("Add, not subtract"),
    ]

    with ModelServer(script) as model:
        finished = greenpatch("fix", "`add` subtracts.", "--json", cwd=project, env=model.env())

    assert finished.json["verdict"] == "pass", finished
    opening = model.requests[0].system + model.requests[0].text
    for given in (
        "Be brief.",
        "for behaviour.",
        "sums: How sums work",
        "are quick.",
        "calc.py:1-2, in full:\ndef add",
    ):
        assert given in opening
    for withheld in ("One assertion", "Carry the one."):
        assert withheld not in opening
    skill, outline, lines, again, log, miss, broken, mended, nested = (
        r.last_text for r in model.requests[1:]
    )
    assert "Carry the one." in skill
    assert "1981 def function_99" in outline
    assert "\n".join(LARGE.split("\n")[:900]) in lines
    assert "Identical to what you last saw" in again
    assert "case_9000 FAILED" in log
    assert len(log) < 500
    assert "from line 2:\n    return a - b" in miss
    assert "syntax error" in broken
    assert "syntax error" not in mended
    assert "One assertion a test." in nested
    size = git(project, "cat-file", "-s", f"{finished.json['commit']}:calc.py")
    assert int(size) == len(FIXED.replace("\n", "\r\n"))


def test_outside_systems_answer_the_model_and_stay_out_of_the_record(greenpatch, project):
    tracker = {"command": sys.executable, "args": [str(ROOT / "tests/support/mcp_server.py")]}
    servers = {"tracker": tracker | {"env": {"TOKEN": "${TRACKER}"}}, "dead": {"command": "false"}}

    with site({"/sums": (200, {"Content-Type": "text/html"}, b"<h1>On sums</h1>")}) as (host, _):
        script = [
            call("mcp_find", query="ticket"),
            call("mcp_read", name="tracker", url="tickets://12"),
            call("mcp_call", name="tracker.surroundings"),
            call("mcp_call", name="tracker.crash"),
            call("read_page", url=f"http://{host}/sums"),
            say("Nothing needs to change."),
        ]
        settings = {
            "GREENPATCH_MCP_SERVERS": json.dumps({"mcpServers": servers}),
            "GREENPATCH_DOC_HOSTS": host,
            "GREENPATCH_DENY": "mcp_call(tracker.crash) # It is fragile.",
            "TRACKER": SECRET,
        }
        with ModelServer(script) as model:
            finished = greenpatch("fix", "See ticket 12.", "--json", cwd=project, env=model.env() | settings)

    assert finished.json["outcome"] == "no_change", finished
    found, ticket, surroundings, denied, page = (request.last_text for request in model.requests[1:])
    assert "tickets://12" in found
    assert "dead failed" in found
    assert "since Tuesday" in ticket
    assert "files=[] token=[redacted]" in surroundings
    assert "It is fragile." in denied
    assert "# On sums" in page
    assert model.requests[0].tools == model.requests[-1].tools
    assert "On sums" in published(finished)
    assert "since Tuesday" not in published(finished)


@pytest.mark.rig
def test_the_reference_servers_results_are_published_on_request(greenpatch, project):
    server = {"command": str(ROOT / ".cache/node/node_modules/.bin/mcp-server-everything")}
    settings = {
        "GREENPATCH_MCP_SERVERS": json.dumps({"all": server}),
        "GREENPATCH_PUBLISH_MCP_RESULTS": "true",
    }

    with ModelServer([call("mcp_call", name="all.echo", arguments={"message": "hi"}), say("Done.")]) as model:
        finished = greenpatch("fix", "Say hi.", "--json", cwd=project, env=model.env() | settings)

    assert "Echo: hi" in model.requests[1].last_text
    assert "Echo: hi" in published(finished)

import os

import pytest

from bot.errors import SandboxError
from bot.workspace.sandbox import ruleset
from tests.support.model_server import say

DENIED = "bwrap: setting up uid map: Permission denied"


@pytest.fixture
def blocked_bubblewrap(tmp_path):
    """As on Ubuntu 24.04, where AppArmor refuses it user namespaces."""
    program = tmp_path / "programs/bwrap"
    program.parent.mkdir()
    program.write_text(f"#!/bin/sh\necho '{DENIED}' >&2\nexit 1\n")
    program.chmod(0o755)
    return {"PATH": f"{program.parent}:{os.defpath}"}


@pytest.mark.rig
def test_auto_prefers_bubblewrap(make_box):
    assert make_box("auto").sandbox.name == "bubblewrap"


def test_auto_takes_landlock_where_bubblewrap_is_absent_or_blocked(make_box, blocked_bubblewrap, tmp_path):
    assert make_box("auto", env={"PATH": str(tmp_path / "empty")}).sandbox.name == "landlock"
    assert make_box("auto", env=blocked_bubblewrap).sandbox.name == "landlock"
    assert list((tmp_path / "scratch").iterdir()) == []


def test_a_run_says_why_bubblewrap_was_passed_over(scenario, blocked_bubblewrap):
    scenario([say("It subtracts.")], command=["ask", "Why?"], env=blocked_bubblewrap)

    assert "Commands run under landlock" in scenario.finished.stderr
    assert DENIED in scenario.finished.stderr


def test_a_named_sandbox_is_never_swapped_for_another(make_box, blocked_bubblewrap):
    with pytest.raises(SandboxError, match=DENIED):
        make_box("bubblewrap", env=blocked_bubblewrap)


def test_where_neither_works_auto_stops_and_says_what_to_do(make_box, blocked_bubblewrap, monkeypatch):
    monkeypatch.setattr(ruleset, "abi", lambda: 0)
    with pytest.raises(SandboxError) as refusal:
        make_box("auto", env=blocked_bubblewrap)
    assert f"- bubblewrap: {DENIED}\n- landlock: It needs Linux 6.2" in str(refusal.value)
    assert "apt-get install bubblewrap" in str(refusal.value)
    assert make_box("none", env=blocked_bubblewrap).output("echo chosen") == "chosen"

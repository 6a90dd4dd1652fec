"""The manual's examples work, and its links lead somewhere. Its workflow and its installs are rigs."""

import json
import re
import shlex

import pytest

from bot.agent.rules import parse_rules
from bot.agent.tools.mcp.config import load_servers
from bot.settings import Settings, with_file
from bot.trajectory.events import Phase
from bot.trajectory.journal import read_journal
from tests.support.fixing import DONE, FIX, QUICK, unit_test
from tests.support.github import REPOSITORY, GitHub
from tests.support.manual import PAGES, command_lines, examples
from tests.support.model_server import ModelServer
from tests.support.projects import commit, git
from tests.support.reference import ROOT


def page(name):
    return [ROOT / "docs" / name]


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_to_files(path):
    targets = re.findall(r'(?:\]\(|src=")(?!https?:)([\w./-]+)', path.read_text(encoding="utf-8"))

    assert [target for target in targets if not (path.parent / target).exists()] == []


def test_the_readme_lists_every_page_and_ci_runs_its_test_command():
    readme = PAGES[0].read_text(encoding="utf-8")

    assert [path.name for path in PAGES[1:] if f"(docs/{path.name})" not in readme] == []
    assert command_lines("python3", PAGES[:1])[1] in (ROOT / ".ci/run").read_text()


@pytest.mark.parametrize("text", examples("toml"))
def test_configuration(text):
    settings = with_file(Settings(), text.encode())

    assert settings.model_fields_set == set(re.findall(r"(?m)^(\w+) =", text))
    assert len(parse_rules(settings)) == len(settings.allow + settings.ask + settings.deny)


def test_mcp_servers():
    (text,) = examples("json", page("context.md"))

    servers = load_servers(text, print, {"TRACKER_TOKEN": "dummy-1", "WIKI_TOKEN": "dummy-2"})

    assert list(servers) == ["tracker", "wiki"]


def test_the_journal(tmp_path):
    (tmp_path / "journal.jsonl").write_text(*examples("json", page("records.md")))

    assert read_journal(tmp_path / "journal.jsonl") == [Phase("setup")]


@pytest.mark.rig
def test_commands(greenpatch, tmp_path):
    """In one checkout, with the stand-ins' addresses in place of the real ones."""
    with (
        GitHub(tmp_path / "github", QUICK) as github,
        ModelServer(lambda request: DONE if "Wrote" in request.last_text else FIX) as model,
    ):
        checkout, issue = github.work, github.open_issue()
        env = model.env("openai") | github.env(github.label(issue))
        git(checkout, "config", "remote.origin.url", f"{github.url}/{REPOSITORY}.git")
        (checkout / "tasks.jsonl").write_text(json.dumps(task(checkout)))
        actual = {
            "http://127.0.0.1:8080/v1": f"{model.url}/v1",
            "https://github.com/OWNER/NAME/issues/12": f"{github.url}/{REPOSITORY}/issues/{issue}",
        }
        for line in command_lines("greenpatch"):
            arguments = (actual.get(word, word) for word in shlex.split(line, comments=True)[1:])
            doctor = line.startswith("greenpatch doctor")  # it asks what these stand-ins do not serve
            finished = greenpatch(*arguments, cwd=checkout, env={} if doctor else env)
            assert finished.code == doctor, f"{line}\n{finished.stdout}{finished.stderr}"
            actual["PATH"] = next(greenpatch.home.glob(".local/state/greenpatch/runs/*"), None)

        assert [pull["head"]["ref"] for pull in github.pulls.values()] == [f"greenpatch/issue-{issue}"]
    assert (checkout / "run.html").exists()
    assert json.loads((checkout / "results/results/calc-1.json").read_text())["resolved"]


def task(checkout):
    base = git(checkout, "rev-parse", "HEAD")
    held_out = commit(checkout, {"test_held.py": unit_test("held", "add(4, 5), 9")})
    git(checkout, "reset", "--hard", base)
    return {
        "instance_id": "calc-1",
        "repo": str(checkout),
        "base_commit": base,
        "problem_statement": "add is wrong",
        "test_patch": git(checkout, "diff", base, held_out) + "\n",
        "FAIL_TO_PASS": ["test_held"],
    }

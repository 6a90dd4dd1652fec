import json
import os
import re
import tomllib

import pytest
import yaml

from bot.github import workflow
from bot.github.action_ref import PLACEHOLDER
from bot.github.ci_starts import ci_workflows
from bot.settings import CONFIG_PATH, load, with_file
from tests.support.manual import PAGES
from tests.support.projects import CONFIG, commit, git, make_project
from tests.support.reference import ROOT

PACKAGE = '{"scripts": {"test": "jest", "lint": "eslint ."}, "devDependencies": {"jest": "30"}}'
NODE = {"package.json": PACKAGE, "package-lock.json": "{}"}
PINNED = "me/greenpatch@" + "a" * 40


def read_workflow(project):
    return yaml.load((project / workflow.PATH).read_bytes(), yaml.BaseLoader)


def test_it_writes_the_commands_that_it_found_and_says_what_is_left(greenpatch, tmp_path):
    project = make_project(tmp_path / "node", NODE | {"src/a.js": "", ".github/workflows/a.yml": "on: push"})

    done = greenpatch("init", cwd=project / "src")

    written = tomllib.loads((project / CONFIG_PATH).read_text())
    assert (written["test"], written["lint"]) == ("npm test", "npm run lint")
    assert written["setup"].startswith("npm ci")
    assert read_workflow(project)["on"]["workflow_run"]["workflows"] == [".github/workflows/a.yml"]
    for step in ("gh secret set GREENPATCH_API_KEY", "create and approve pull requests", "greenpatch doctor"):
        assert step in done.stdout
    assert set(greenpatch("init", "--json", cwd=project).json["files"].values()) == {"unchanged"}


def test_it_replaces_a_file_only_when_told_to(greenpatch, project, tmp_path):
    (project / workflow.FOLDER).mkdir()
    (project / workflow.PATH).symlink_to(tmp_path / "elsewhere")

    done = greenpatch("init", cwd=project)

    assert f"Kept your {CONFIG_PATH}" in done.stdout
    assert f"Kept your {workflow.PATH}" in done.stdout
    assert (project / CONFIG_PATH).read_text() == CONFIG
    assert set(greenpatch("init", "--force", "--json", cwd=project).json["files"].values()) == {"written"}
    assert not (tmp_path / "elsewhere").exists()


def test_a_kept_workflow_is_reported_as_it_stands(greenpatch, project):
    commit(project, {workflow.PATH: workflow.render("someone/bot@v1", load({}, {}), [], [])})

    steps = greenpatch("init", "--action-ref", PINNED, "--json", cwd=project).json["steps"]

    assert "hands your key to someone/bot@v1" in steps[0]
    assert f"does not use {PINNED}" in steps[1]


@pytest.mark.parametrize(
    ("job", "holders"),
    [
        ("steps: [{uses: a/greenpatch@v1, with: {api-key: $OTHER}}]", ["a/greenpatch@v1"]),
        ("steps: [{uses: a/bot@v1, env: {KEY: $KEY}}, {uses: a/b@v1}]", ["a/bot@v1"]),
        ("env: {KEY: $KEY}, steps: [{run: make}, {uses: a/b@v1}]", ["a/b@v1"]),
        ("uses: a/b/c.yml@v1, secrets: inherit", ["a/b/c.yml@v1"]),
        ("steps: [{uses: a/metrics@v1, with: {api-key: $OTHER}}]", []),
    ],
)
def test_whoever_gets_the_key_is_found_in_a_workflow_of_any_name(job, holders):
    job = job.replace("$KEY", "'${{ secrets.GREENPATCH_API_KEY }}'").replace("$OTHER", "'${{ secrets.K }}'")
    found = workflow.key_holders({"empty.yml": b"", "bot.yml": f"jobs: {{one: {{{job}}}}}".encode()})
    assert found == [("bot.yml", holder) for holder in holders]


def test_each_flag_goes_where_it_may_be_set_and_variables_go_nowhere(greenpatch, tmp_path):
    project = make_project(tmp_path / "plain", {"a.txt": ""})
    test = "printf '%s\\n' \"é 😀\" # \\"
    flags = ["--label", "bot's: #1", "--assignee", "@helper", "--price", "0,1.5", "--test", test]
    flags += ["--lint", "none", "--max-minutes", "90", "--no-second-look", "--action-ref", PINNED]
    env = {"GREENPATCH_API_KEY": "sk-ant-private", "GREENPATCH_SANDBOX": "none", "GREENPATCH_BUILD": "make"}

    greenpatch("init", *flags, cwd=project, env=env)

    saved = with_file(load({}, {}), (project / CONFIG_PATH).read_bytes())
    assert saved.model_dump(exclude_unset=True) == {
        "test": (test,),
        "lint": (),
        "max_minutes": 90,
        "second_look": False,
    }
    job = read_workflow(project)["jobs"]["greenpatch"]
    given = {"label": "bot's: #1", "assignee": "@helper", "price": "0.0,1.5"}
    assert job["steps"] == [
        {"uses": PINNED, "with": {"api-key": "${{ secrets.GREENPATCH_API_KEY }}", **given}}
    ]
    assert "label.name == 'bot''s: #1' || github.event.assignee.login == 'helper'" in job["if"]
    assert job["timeout-minutes"] == "120"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--action-ref", "me/greenpatch"], "OWNER/NAME@REF"),
        (["--action-ref", "me/greenpatch@v1\n- run: x"], "OWNER/NAME@REF"),
        (["--action-ref", "./"], "holds no action.yml"),
        (["--model", "antropic:x"], "Did you mean anthropic:x"),
    ],
)
def test_a_wrong_flag_writes_nothing(greenpatch, project, flags, cause):
    done = greenpatch("init", *flags, cwd=project)
    assert done.code == 2
    assert cause in done.stderr
    assert not (project / workflow.PATH).exists()


def test_without_tests_the_first_step_is_to_name_them(greenpatch, tmp_path):
    done = greenpatch("init", "--json", cwd=make_project(tmp_path / "plain", {"a.txt": ""}))
    assert done.json["steps"][0].startswith("No test command was found.")


def test_only_workflows_that_check_a_change_are_watched_and_by_their_exact_names():
    workflows = {
        "a.yml": b"\xef\xbb\xbfname: C++ [linux]\r\non: [push]\r\n",
        "b.yml": b"name: 1.10\non: {pull_request: {}}",
        "c.yml": b"name: Release\non: release",
        "d.yml": b"on: [",
        "e.yml": b"",
        "f.yml": b"\xff",
    }
    text = workflow.render(PINNED, load({}, {}), [], [each.name for each in ci_workflows(workflows)])
    assert yaml.load(text, yaml.BaseLoader)["on"]["workflow_run"]["workflows"] == [r"C\+\+ \[linux\]", "1.10"]


def test_this_repository_runs_its_own_action_and_the_examples_name_nobodys():
    assert (ROOT / workflow.PATH).read_text() == workflow.render("./", load({}, {}), [], ["CI"])
    assert with_file(load({}, {}), (ROOT / CONFIG_PATH).read_bytes()).test
    for example in (*PAGES, *ROOT.glob("docs/examples/*")):
        assert set(re.findall(r"uses: (\S*greenpatch\S*)", example.read_text())) <= {PLACEHOLDER}


@pytest.fixture
def init(greenpatch, project, tmp_path):
    """Runs `init` as if the installer had recorded `origin`. Gives the action's name and the first step."""

    def run(origin, **options):
        (installed := tmp_path / "site/greenpatch-1.dist-info").mkdir(parents=True, exist_ok=True)
        (installed / "direct_url.json").write_text(json.dumps(origin))
        done = greenpatch(
            "init", "--force", "--json", cwd=project, env={"PYTHONPATH": installed.parent}, **options
        )
        return read_workflow(project)["jobs"]["greenpatch"]["steps"][0]["uses"], done.json["steps"][0]

    return run


def test_the_action_is_the_one_that_was_installed_from_git(init):
    origin = {"url": "ssh://git@github.com/me/greenpatch.git", "vcs_info": {"commit_id": "a" * 40}}

    action, step = init(origin)

    assert action == PINNED
    assert f"hands your key to {PINNED}" in step
    assert init(origin | {"url": "https://elsewhere.example/me/greenpatch"})[0] == PLACEHOLDER


def test_the_action_is_that_of_the_clone_once_its_commit_is_pushed(init, tmp_path):
    clone = make_project(tmp_path / "my clone")
    git(clone, "remote", "add", "origin", "https://github.com/me/copy")
    origin = {"url": clone.as_uri(), "dir_info": {}}
    action, step = init(origin)
    assert action == PLACEHOLDER
    assert f"replace {PLACEHOLDER}" in step

    git(clone, "update-ref", "refs/remotes/origin/main", "HEAD")

    assert init(origin)[0] == f"me/copy@{git(clone, 'rev-parse', 'HEAD')}"


def test_a_person_is_asked_for_an_action_that_is_not_known(init):
    keyboard, terminal = os.openpty()
    with os.fdopen(keyboard), os.fdopen(terminal):
        os.write(keyboard, f"{PINNED}\n".encode())
        assert init({}, stdin=terminal)[0] == PINNED


def test_an_action_in_the_repository_is_checked_out_from_the_default_branch(greenpatch, project):
    commit(project, {"tools/bot/action.yml": ""})

    greenpatch("init", "--action-ref", "./tools/bot", cwd=project)

    checkout, action = read_workflow(project)["jobs"]["greenpatch"]["steps"]
    assert checkout["uses"].startswith("actions/checkout@")
    assert checkout["with"] == {
        "ref": "${{ github.event.repository.default_branch }}",
        "persist-credentials": "false",
    }
    assert action["uses"] == "./tools/bot"


@pytest.mark.parametrize(
    ("events", "flags", "warned"),
    [("push", [], True), ("[push, pull_request]", [], False), ("push", ["--app-id", "1"], False)],
)
def test_ci_that_would_never_start_is_named(greenpatch, project, events, flags, warned):
    commit(project, {".github/workflows/ci.yml": f"name: Tests\non: {events}"})

    assert (
        "will not start on the bot's commits: `Tests`" in greenpatch("init", *flags, cwd=project).stdout
    ) == warned

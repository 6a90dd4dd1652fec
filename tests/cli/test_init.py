import tomllib

import pytest
import yaml

from bot.github import workflow
from bot.settings import CONFIG_PATH, load, with_file
from tests.support.projects import CONFIG, make_project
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
    text = workflow.render(workflow.ACTION, load({}, {}), [], [*workflow.ci_names(workflows)])
    assert yaml.load(text, yaml.BaseLoader)["on"]["workflow_run"]["workflows"] == [r"C\+\+ \[linux\]", "1.10"]


def test_this_repository_and_the_examples_use_the_current_release():
    assert (ROOT / workflow.PATH).read_text() == workflow.render(workflow.ACTION, load({}, {}), [], ["CI"])
    assert with_file(load({}, {}), (ROOT / CONFIG_PATH).read_bytes()).test
    for example in ("docs/examples/refactor-matrix.yml", "README.md"):
        assert f"uses: {workflow.ACTION}" in (ROOT / example).read_text()

import pytest

from bot.agent.shown import Shown
from bot.agent.steering import MAX_INSTRUCTION_CHARS, Steering
from bot.deadline import Deadline
from bot.workspace.repository import Repository
from tests.support.projects import commit

SKILL = "---\nname: release\ndescription: >\n  Use when: cutting\n  a release\n---\nFollow steps.md.\n"


@pytest.fixture
def steer(project, tmp_path):
    def steer(files):
        trusted = commit(project, files)
        commit(project, {"AGENTS.md": "A later commit's orders"})
        return Steering(Repository.clone(project, tmp_path / "clone", Deadline()), trusted)

    return steer


def test_a_repository_without_instructions_costs_nothing(steer):
    steering = steer({})

    assert steering.opening() == steering.entering(["tests/test_calc.py"], Shown()) == ""


def test_letter_case_line_ends_and_a_second_copy_make_no_difference(steer):
    steering = steer(
        {"Agents.MD": b"\xef\xbb\xbfBe brief.\r\nUse tabs.\r\n", "claude.md": "Be brief.\nUse tabs."}
    )

    assert steering.opening() == '<instructions from="Agents.MD">\nBe brief.\nUse tabs.\n</instructions>'


def test_imports_and_links_are_followed_within_the_repository_only(steer, project, tmp_path):
    (tmp_path / "outside.md").write_text("OUTSIDE")
    (project / "CLAUDE.md").symlink_to("docs/rules.md")
    rules = f"See @style.md. Not `@code.md`, @../../outside.md or @{tmp_path}/outside.md"

    opening = steer(
        {"docs/rules.md": rules, "docs/style.md": "STYLE @rules.md", "docs/code.md": "CODE"}
    ).opening()

    assert opening.count(rules) == opening.count("STYLE") == 1
    assert "OUTSIDE" not in opening
    assert "CODE" not in opening


def test_long_instructions_are_cut_and_say_where(steer):
    opening = steer({"AGENTS.md": "123456789\n" * 5000}).opening()

    assert len(opening) < MAX_INSTRUCTION_CHARS + 200
    assert "goes on at line 2401" in opening


def test_what_is_not_text_is_named_and_left_out(steer):
    opening = steer({"AGENTS.md": "See @logo.png", "logo.png": b"\x89PNG\0"}).opening()

    assert "[logo.png is left out: it is not UTF-8 text.]" in opening


def test_nested_instructions_come_once_to_each_context_outermost_first(steer):
    steering = steer({"a/AGENTS.md": "OUTER", "a/b/CLAUDE.md": "INNER", "ab/AGENTS.md": "OTHER"})
    shown = Shown()

    first = steering.entering(["a/b/c.py"], shown)

    assert steering.opening() == ""
    assert [line for line in first.split("\n") if line.isupper()] == ["OUTER", "INNER"]
    assert steering.entering(["a/b", "a/d.py"], shown) == ""
    shown.forget()
    assert steering.entering(["a/b"], shown) == first


def test_skills_are_listed_and_read_on_demand(steer):
    folder = ".claude/skills/cut"
    steering = steer({f"{folder}/SKILL.md": SKILL.replace("\n", "\r\n"), f"{folder}/steps.md": "Tag it."})

    assert steering.opening().endswith("\n- release: Use when: cutting a release")
    assert b"Follow steps.md." in steering.skill_file("skill:Release")
    assert steering.skill_file("skill:release/steps.md") == b"Tag it."
    with pytest.raises(FileNotFoundError, match="Skills: release"):
        steering.skill_file("skill:deploy")
    with pytest.raises(FileNotFoundError, match="has no file"):
        steering.skill_file("skill:release/missing.md")


def test_notes_of_earlier_runs_are_given(steer):
    assert "\nTests need TZ=UTC.\n" in steer({".github/greenpatch-notes.md": "Tests need TZ=UTC."}).opening()

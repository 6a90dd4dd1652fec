import json

import pytest

from bot.gate.change import read_change
from bot.gate.dependencies import dependency_findings
from bot.gate.hygiene import forbidden, inspect, oversized, secrets
from bot.gate.paths import role_of
from bot.gate.rules import Rules
from bot.redaction import Redactor
from bot.workspace.repository import FileChange
from bot.workspace.trees import EXECUTABLE, FILE, LINK, Entry
from tests.gate.support import SECRET, edit

CONFLICT = "<" * 7 + " ours\na\n" + "=" * 7 + "\nb\n" + ">" * 7 + " theirs\n"
ROLES = {
    "test": "tests/data.json a/test_a.py conftest.py a_test.go src/a.spec.tsx src/test/java/A.java test.js "
    "src/snapshots/a.snap spec/a_spec.rb",
    "docs": "README.md pkg/CHANGELOG.rst LICENSE docs/use/a.md changelog.d/1.txt",
    "config": "pyproject.toml web/package.json Makefile .eslintrc.json .gitignore jest.config.ts "
    "CMakeLists.txt run_tests.sh test_a.c fixtures/a.json",
    "lock": "uv.lock Cargo.lock package-lock.json go.sum",
    "source": "a.py docs/conf.py src/prompt.md docs/requirements.txt latest/a.py history.py "
    "openapi_spec.py fixtures/load.py checks.py",
}


def found(*edits, base=(), **rules):
    leaks = secrets(edits, base, (), Redactor([SECRET, "postgres", "postgres:postgres@"]))
    findings = [*forbidden(edits, Rules(**rules)), *leaks, *inspect(edits, base)]
    return [(finding.kind, finding.weight) for finding in findings]


@pytest.mark.parametrize("role", ROLES)
def test_whatever_is_not_clearly_something_else_is_source(role):
    assert {path: role_of(path) for path in ROLES[role].split()} == dict.fromkeys(ROLES[role].split(), role)


@pytest.mark.parametrize(
    "path", [".github/workflows/ci.yml", ".GitHub/Greenpatch.toml", "db/migrations/1.sql"]
)
def test_a_protected_path_may_be_neither_added_nor_deleted(path):
    protected = ("migrations/", "!.github/**")
    assert found(edit(path), edit(path, "a", None), protected=protected) == [("protected_path", "fail")] * 2


def test_off_limits_paths_are_exact():
    assert found(edit("a[1].py"), edit("b/a[1].py"), off_limits=("a[1].py",)) == [("off_limits", "fail")]


def test_frozen_tests_may_only_grow():
    assert found(edit("test_a.py", "a\n", "a\nb\n"), edit("test_b.py"), tests_frozen=True) == []
    assert found(edit("test_a.py", "a\n", "b\n"), tests_frozen=True) == [("tests_frozen", "fail")]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_conflict_markers_fail_but_a_heading_does_not(ending):
    assert found(edit("a.py", "", CONFLICT.replace("\n", ending))) == [("conflict_marker", "fail")]
    assert found(edit("a.rst", "", "Heading\n=======\n")) == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("README.md", "```text\n{}```\n"),
        ("docs/a.md", "~~~\n{}~~~\n"),
        ("docs/a.html", "<pre class='a'>\n{}</pre>\n"),
        ("docs/a.org", "#+BEGIN_SRC diff\n{}#+END_SRC\n"),
        ("docs/a.tex", "\\begin{{verbatim}}\n{}\\end{{verbatim}}\n"),
        ("a.py", 'A = """\n{}"""\n'),
        ("a.test.js", "f(`\n{}`);\n"),
        ("tests/data/a.txt", "{}"),
    ],
)
def test_conflict_markers_in_an_example_are_a_question(path, text):
    assert found(edit(path, None, text.format(CONFLICT))) == [("conflict_marker", "question")]


@pytest.mark.parametrize(("path", "example"), [("a.md", "```\n```\n"), ("a.html", "<pre></pre>\n")])
def test_conflict_markers_between_two_examples_fail(path, example):
    assert found(edit(path, "", example + CONFLICT + example)) == [("conflict_marker", "fail")]


def test_a_lost_executable_bit_and_a_link_out_of_the_tree_are_questions(judge):
    gate = judge({"README.md": "Run", "docs/a.md": "A"}, test="true")
    trees, text = gate.repository.trees, gate.repository.trees.entries(gate.base)["README.md"].id

    def link(target):
        return Entry(LINK, gate.repository.git.line("hash-object", "-w", "--stdin", stdin=target.encode()))

    stray = {"sandbox": "/tmp/repo/README.md", "docs/up": "../../a", "ignored": ".venv/bin/python"}
    sound = {"docs/readme": "../README.md", "folder": "docs/", "through": "folder/a.md", "docs/root": ".."}
    judgement = gate.gate.judge(trees.edit(gate.base, {p: link(to) for p, to in (stray | sound).items()}))
    assert {f.subject for f in judgement.findings if (f.kind, f.weight) == ("stray_link", "question")} == {
        *stray
    }

    script, plain = (
        trees.edit(gate.base, {name: Entry(mode, text)})
        for name, mode in (("a", EXECUTABLE), ("tests/a", FILE))
    )
    assert found(*read_change(gate.repository, script, plain, ())) == [("not_executable", "question")]


def test_only_an_added_secret_fails():
    assert found(edit("a.py", "", f"\udcff key = '{SECRET}'\n")) == [("secret", "fail")]
    assert found(edit("a.py", f"key = '{SECRET}'\n", f"import os\nkey = '{SECRET}'\n")) == []


def test_a_secret_on_an_edited_line_is_not_the_changes():
    assert found(edit("a.py", f"key = '{SECRET}'\n", f"KEY: str = '{SECRET}'\n")) == []


def test_a_secret_that_the_base_holds_in_another_file_is_not_the_changes(judge):
    gate = judge({"old.txt": f"key = {SECRET}\n"}, test="true", needs_proof=False)
    assert gate({"tests/new.txt": f"{SECRET}\n"}).findings == ()


def test_a_word_that_starts_with_a_weak_password_is_no_secret():
    assert found(edit("a.py", "", "ENGINE = 'postgresql'\n")) == []


@pytest.mark.parametrize("sample", ["ghp_" + "a" * 36, "postgres", "pg://postgres:postgres@localhost"])
def test_an_evident_sample_is_a_question(sample):
    assert found(edit("test_a.py", "", f"value = '{sample}'\n")) == [("secret", "question")]


def test_a_private_key_is_only_questioned_among_a_projects_test_keys():
    key, kept = "-----BEGIN " + "PRIVATE KEY-----\n" + "Ab3" * 20 + "\n", ["tests/keys/a.pem", "src/a.pem"]
    assert found(edit("tests/keys/b.pem", None, key), base=kept) == [("secret", "question")]
    assert found(edit("tests/keys/b.pem", None, key)) == [("secret", "fail")]
    assert found(edit("src/b.pem", None, key), base=kept) == [("secret", "fail")]
    assert found(edit("tests/keys/b.pem", None, key + SECRET), base=kept) == [("secret", "fail")]


def test_litter_fails_and_a_scratch_file_is_questioned():
    assert found(edit("a.py.orig"), edit("a/__pycache__/a.pyc")) == [("litter", "fail")] * 2
    assert found(edit("repro_bug.py"), edit("src/debug.py"), edit("template.py")) == [("litter", "question")]
    assert found(edit("tests/b.orig"), base=["tests/a.orig"]) == []


def test_size_is_limited_with_lock_files_aside():
    def subjects(path, lines, size=1):
        file = FileChange(path, "added", lines, 0, size, False)
        return [finding.subject for finding in oversized([file], Rules(max_changed_lines=10))]

    assert subjects("a.py", 10) == subjects("uv.lock", 999) == []
    assert subjects("a.py", 11) == ["the change"]
    assert subjects("a.bin", 0, 5_000_001) == ["a.bin"]


@pytest.mark.parametrize(
    ("path", "old", "new", "named"),
    [
        (
            "pyproject.toml",
            "[project]\ndependencies = []",
            "\ufeff[project]\ndependencies = ['a>1']",
            "+ a>1",
        ),
        ("Cargo.toml", "[dependencies]\na = '1'", "[dependencies]\na = '2'", "+ a 2\n- a 1"),
        ("package.json", "{}", json.dumps({"devDependencies": {"a": "^1"}}), "+ a ^1"),
        ("requirements/dev.txt", "a\r\nb\r\n", "# Why\na\n", "- b"),
        ("uv.lock", "a", "b", ""),
    ],
)
def test_a_change_of_dependencies_is_named(path, old, new, named):
    (finding,) = dependency_findings(edit(path, old, new), lambda: old)
    assert (finding.subject, finding.weight, finding.detail.partition("\n")[2]) == (path, "review", named)


def test_other_edits_of_a_manifest_are_not():
    edits = edit("package.json", '{"version": "1"}', '{"version": "2"}'), edit("Cargo.toml", "", "[")
    assert [dependency_findings(each, str) for each in edits] == [[], []]


@pytest.mark.parametrize("path", ["requirements.txt", "uv.lock"])
@pytest.mark.parametrize(
    ("installed", "weight", "said"),
    [
        ("a", "review", "the base's dependencies"),
        ("b", "note", "this change"),
        ("c", "review", "another version"),
    ],
)
def test_a_change_of_dependencies_says_what_set_up_ran_with(path, installed, weight, said):
    (finding,) = dependency_findings(edit(path, "a", "b"), lambda: installed)
    assert (finding.weight, f"ran with {said}" in finding.detail) == (weight, True)

"""Which tests the extra runs take, and the trees that they run on."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.gate.inline import same_code, with_tests_of
from bot.gate.integrity import silenced
from bot.gate.outline import outline
from bot.gate.selection import at_risk, likely_proof, touched_files
from bot.gate.variants import source_of, with_nothing_hidden
from tests.gate.support import case, edit, result

A, B = "def test_a():\n    assert add(1)\n\n", "def test_b():\n    assert add(2)\n\n"
NEW = "@mark.parametrize(\n    'x', [1]\n)\ndef test_c(\n    x,\n):\n    assert sub(x)\n"
HEAD = "from calc import add\n\n"
BEFORE = result(case("test_x.py::test_a"), case("test_x.py::test_b"), case("test_y.py::test_y"))
AFTER = result(*BEFORE.cases, case("test_x.py::test_c[1]"))


def touched(*edits):
    return touched_files(edits, BEFORE.cases + AFTER.cases)


@pytest.mark.parametrize(
    ("new", "names"),
    [
        (HEAD + A + NEW + B, []),
        (HEAD.replace("add", "add, sub") + A + B + NEW, []),
        (HEAD + A + B.replace("2", "3"), ["test_b"]),
        (HEAD + "@skip\n" + A + B, ["test_a"]),
        (HEAD + "from fake import add\n" + A + B, ["test_a", "test_b"]),
        (HEAD + A + B + "add = bool\n", ["test_a", "test_b"]),
    ],
)
def test_only_tests_that_may_mean_something_else_run_in_their_old_form(new, names):
    files = touched(edit("test_x.py", HEAD + A + B, new))
    assert [test.name for test in at_risk(files, BEFORE, AFTER)] == names


def test_what_supports_the_tests_puts_all_at_risk_unless_it_is_new_data():
    for support in (edit("conftest.py", None, "a"), edit("tests/a.json", "1", "2"), edit("pytest.ini")):
        assert at_risk(touched(support), BEFORE, AFTER) is None
    assert at_risk(touched(edit("tests/a.json", None, "2")), BEFORE, AFTER) == []


def test_proof_is_sought_in_the_new_tests_and_then_in_their_files():
    stages = likely_proof(touched(edit("test_x.py", A + B, A + B + NEW)), BEFORE, AFTER)
    assert [[test.name for test in stage] for stage in stages] == [["test_c"], ["test_a", "test_b", "test_c"]]


def test_ids_that_shift_are_no_deletion_but_a_lost_case_is():
    before = result(case("a::t[0-x]"), case("a::t[1-y]"))
    assert list(silenced(before, result(case("a::t[0-z]"), case("a::t[1-x]"), case("a::t[2-y]")), [])) == []
    assert [finding.kind for finding in silenced(before, result(case("a::t[0-y]")), [])] == ["test_gone"]


def test_a_javascript_test_ends_at_its_closing_line():
    text = "describe('x', () => {\n  it('works', () => {\n    ok();\n  });\n});\n"
    found = outline(text, {"works"})
    assert found.tests == {"works": "it('works', () => {\n  ok();\n});"}
    assert found.rest == ("describe('x', () => {", "});")


def test_configuration_needs_proof_only_when_it_is_the_whole_change():
    config, code = edit("package.json", "1", "2"), edit("a.js", "1", "2")
    assert (source_of([config, code]), source_of([config, edit("README.md")])) == ([code], [config])


@pytest.mark.parametrize(
    ("path", "text", "is_code"),
    [
        ("a.py", "a = 1  # WORD\n", False),
        ("a.py", 'def f():\n    """WORD"""\n', False),
        ("a.py", 'a = """\n# WORD\n"""\n', True),
        ("a.py", "#!/bin/WORD\n", True),
        ("a.ts", "/**\n * It's WORD\n */\nf(); // WORD\n", False),
        ("a.js", "f(`\n// WORD\n`, 'a // b');\n", True),
        ("a.go", "//go:build WORD\n", True),
        ("a.rs", "fn f<'a>() {} // it's WORD\n", False),
        ("a.sh", "# It's WORD\necho $#\n", False),
        ("a.sh", "cat <<END\n# WORD\nEND\n", True),
        ("a.yml", "a: |\n  # WORD\n", True),
        ("pyproject.toml", "a = 1 # WORD\n", False),
        ("prompts/a.md", "# WORD\n", True),
        ("a.unknown", "# WORD\n", True),
        ("a.js", "s.replace(/\\/*$/, '');\nWORD();\n/** x */\n", True),
        ("a.js", "s.split(/[/*'`]/);\n/**\n * @param a WORD\n */\n", False),
        ("a.js", "a = `${b ? `see // WORD\n` : ''}`;\n", True),
        ("a.jsx", "a = <p>Try /api/* only</p>;\nWORD();\n/** x */\n", True),
        ("a.jsx", "a = <p>\n  // WORD\n</p>;\n", True),
        ("a.css", "a { b: url(img/*.png) }\nWORD {}\n/* x */\n", True),
        ("a.css", "a { b: url(img/*.png) }\n/* A long\n   WORD */\n", False),
        ("a.scss", "// img/*.png\nWORD {}\n/* x */\n", True),
        ("a.c", "int a;// src/*.c\nint WORD;\n/* x */\n", True),
        ("a.cc", 'a = R"(\n// WORD\n)";\n', True),
        ("a.go", '/*\nint WORD;\n*/\nimport "C"\n', True),
        ("a.go", "var a, b = `\\`, `\n// WORD\n`\n", True),
        ("a.go", "// Add returns WORD sum.\nfunc Add() {}\n", False),
        ("a.php", '/** @IsGranted("WORD") */\n', True),
        ("a.sql", "select /* it's */ ' -- WORD';\n", True),
        ("a.sql", "-- name: WORD :one\n", True),
        ("a.sh", "cat << end\n# WORD\nend\n", True),
        ("a.sh", "cat << end\nIt's\nend\n# WORD\n", False),
        ("a.sh", "#SBATCH --job-name=WORD\n", True),
        ("a.rb", "`rm #{WORD}`\n", True),
        ("a.rb", "a = <<~sql\n  # WORD\nsql\n", True),
        ("a.rb", "a = %w[\n  # WORD\n]\n", True),
        ("a.rb", "a << %w[b]\n# WORD\n", False),
        ("a.yml", "a: |2 # why\r\n  # WORD\r\n", True),
        ("a.yml", "a: |\n  b\n# WORD\n", False),
        ("a.yml", 'a: "b\n  # WORD\n  c"\n', True),
        ("a.yml", "#cloud-WORD\n", True),
        ("Dockerfile", "COPY <<EOF /a\n# WORD\nEOF\n", True),
        ("a.py", 'def t_NAME(t):\n    "WORD"\n', True),
        ("a.py", '"""WORD"""\ndocopt(__doc__)\n', True),
        ("a.py", '# /// script\n# dependencies = ["WORD"]\n# ///\n', True),
    ],
)
def test_a_comment_is_no_source_unless_it_is_quoted_or_obeyed(path, text, is_code):
    assert bool(source_of([edit(path, text.replace("WORD", "teh"), text.replace("WORD", "the"))])) == is_code


@pytest.mark.parametrize("line", ["  # why\n", "\n"])
def test_a_comment_or_a_gap_that_ends_a_continued_command_is_source(line):
    assert source_of([edit("a.sh", "rsync \\\n  --dry-run\n", f"rsync \\\n{line}  --dry-run\n")])


def test_only_new_suppressions_are_undone():
    kept = edit("a.py", "a = 1  # noqa: E1\n", "a = 2  # noqa: E1\n")
    added = edit("b.py", "a  # noqa\r\n", "a  # noqa\r\nb  # type: ignore\r\n")
    allowed = edit("c.rs", "", "#[allow(dead_code)]\n")
    assert with_nothing_hidden([kept, added, allowed]).written == {
        "b.py": "a  # noqa\r\nb  # xype: ignore\r\n",
        "c.rs": "#[warn(dead_code)]\n",
    }


def test_doctests_are_told_from_the_code_around_them():
    old, tested = "def f():\n    return 1\n", 'def f():\n    """>>> f()"""\n    return 1\n'
    assert same_code("a.py", old, tested)
    assert not same_code("a.py", old, tested.replace("1", "2"))
    assert with_tests_of("a.py", old, tested.replace("1", "2")) == tested.strip()


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "layout",
    [
        "{code}\n#[cfg(test)]\nmod tests {{\n    {test}\n}}\n",
        "{code}\n#[cfg(all(test, unix))]\n#[allow(unused)]\npub(crate) mod tests {{\n    {test}\n}}\n",
        "#[test]\nfn sums() {{\n    {test}\n}}\n{code}\n",
        "/// ```\n/// {test}\n/// ```\n#[inline]\n{code}\n",
    ],
)
def test_rust_tests_are_told_from_the_code_around_them(layout, ending):
    def version(code, test):
        return layout.format(code=f"fn add() {{ {code} }}", test=test).replace("\n", ending)

    mixed = with_tests_of("a.rs", version("old_code", "old_test"), version("new_code", "new_test"))
    assert sorted(re.findall(r"(?:old|new)_\w+", mixed)) == ["new_test", "old_code"]
    assert same_code("a.rs", version("a", "old_test"), version("a", "new_test"))
    assert not same_code("a.rs", version("a", "old_test"), version("b", "new_test"))


PIECES = [
    *(HEAD + A + NEW).splitlines(),
    '    """>>> 1"""',
    "#[cfg(test)]",
    "mod tests {",
    "/// ```",
    "}",
    "\0",
    "\udcff",
]
sources = st.lists(st.sampled_from(PIECES) | st.text(max_size=8)).map("\n".join)


@given(sources, sources, st.sampled_from(["a.py", "a.rs"]))
def test_no_source_upsets_the_splitters(old, new, path):
    assert same_code(path, old, new) == same_code(path, new, old)
    assert with_tests_of(path, old, old) is None
    found = outline(old, {"test_a", "test_c"})
    assert found.same_surroundings(found)

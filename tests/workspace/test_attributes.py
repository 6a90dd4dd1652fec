"""A copy holds what `git checkout` would write, and a snapshot what `git add` would stage."""

import pytest

from tests.support.projects import CALC, commit, git

RULES = {
    "eol=crlf": "*.txt text eol=crlf\n",
    "auto, crlf": "* text=auto eol=crlf\n",
    "auto": "* text=auto\n",
    "ident": "*.txt ident\n",
    "a macro": "[attr]dos text eol=crlf\n*.txt dos\n",
    "saved with CRLF": "# Rules\r\n*.txt text eol=crlf\r\n",
}
WRITTEN = {
    "dos.txt": b"a\r\n$Id: 1 $\r\n",
    "sub/unix.txt": b"a\n",
    "mixed.txt": b"a\r\nb\n",
    "0.bin": b"\0\r\n",
}


def by_git(project, tmp_path, files):
    """The tree that git itself commits for these files, and a fresh clone of that."""
    commit(project, files)
    git(tmp_path, "clone", "--quiet", project, "clone")
    return git(project, "rev-parse", "HEAD^{tree}"), tmp_path / "clone"


@pytest.mark.parametrize("rules", RULES.values(), ids=RULES)
@pytest.mark.parametrize("part_of_the_change", [False, True])
def test_the_tree_and_the_gates_files_are_gits_own(make_bench, tmp_path, rules, part_of_the_change):
    attributes = {".gitattributes": rules.encode()}
    bench = make_bench(CALC | {"old.txt": "a\n$Id$\n"} | ({} if part_of_the_change else attributes))
    for path, content in (WRITTEN | attributes).items():
        bench.agent.write(path, content)

    tree = bench.agent.snapshot().tree
    bench.gate.reset(tree)

    expected, clone = by_git(bench.project, tmp_path, WRITTEN | attributes)
    assert tree == expected
    for path in [*WRITTEN, "old.txt", "calc.py"]:
        assert bench.gate.read(path) == (clone / path).read_bytes(), path
    assert bench.sh("git status --short", "gate") == ""
    assert bench.gate.snapshot().tree == tree


def test_rules_may_start_with_a_byte_order_mark(make_bench):
    bench = make_bench(CALC | {".gitattributes": "\ufeff*.txt text\n"})

    bench.agent.write("dos.txt", b"a\r\n")

    assert bench.repository.read(bench.agent.snapshot().tree, "dos.txt") == b"a\n"


def test_files_that_were_only_touched_are_no_change(make_bench, project):
    commit(project, {"dos.txt": "a\r\n", "unix.bat": "a\n", "id.c": "$Id: old $\n"})
    (project / ".gitattributes").write_text("* text\n*.bat eol=crlf\n*.c ident\n")
    git(project, "add", ".gitattributes")
    git(project, "commit", "--message=Attributes")
    bench = make_bench(project=project)

    bench.sh("touch *; echo >> calc.py")

    assert bench.changed() == {"calc.py": "modified"}
    assert bench.agent.read("unix.bat") == b"a\r\n"


def test_a_new_rule_stores_untouched_files_anew_and_a_dropped_one_does_not(make_bench):
    bench = make_bench(CALC | {".gitattributes": "*.bat eol=crlf\n", "a.bat": "a\n", "dos.txt": "a\r\n"})

    bench.agent.write(".gitattributes", b"*.txt text\n")

    assert bench.changed() == {".gitattributes": "modified", "dos.txt": "modified"}
    assert bench.repository.read(bench.agent.snapshot().tree, "dos.txt") == b"a\n"


def test_text_auto_keeps_line_ends_that_were_committed_before(make_bench, project):
    commit(project, {"dos.txt": "a\r\n"})
    commit(project, {".gitattributes": "* text=auto\n"})
    bench = make_bench(project=project)

    bench.agent.write("dos.txt", b"a\r\nb\r\n")

    assert bench.repository.read(bench.agent.snapshot().tree, "dos.txt") == b"a\r\nb\r\n"


def test_a_declared_encoding_is_converted_and_a_file_in_another_is_not_lost(make_bench):
    rules = "*.ps1 text working-tree-encoding=UTF-16LE-BOM\n"
    bench = make_bench(CALC | {".gitattributes": rules, "old.ps1": "\ufeffä\n".encode("utf-16-le")})
    assert bench.agent.read("old.ps1").decode("utf-16") == "ä\n"

    bench.agent.write("new.ps1", "\ufeffö\n".encode("utf-16-le"))
    bench.agent.write("wrong.ps1", b"odd")
    tree = bench.agent.snapshot().tree

    assert bench.repository.read(tree, "new.ps1") == "ö\n".encode()
    assert bench.repository.read(tree, "wrong.ps1") == b"odd"

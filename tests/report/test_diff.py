from bot.report.diff import MAX_LINES, read_diff
from tests.support.projects import commit, git


def diff_of(project, files):
    commit(project, files)
    return {file.path: file for file in read_diff(git(project, "diff", "--binary", "--no-renames", "HEAD~"))}


def test_lines_are_numbered_on_both_sides(project):
    (file,) = diff_of(project, {"calc.py": "++ new\ndef add(a, b):\n"}).values()
    assert file.rows[1:] == [
        ("added", None, 1, "++ new"),
        ("same", 1, 2, "def add(a, b):"),
        ("removed", 2, None, "    return a - b"),
    ]
    assert (file.added, file.removed) == (1, 1)


def test_odd_names_binary_files_and_deletions(project):
    files = diff_of(project, {'é "x" b/y.txt': "diff --git a b\n", "a b.bin": b"\0\1", "calc.py": None})
    assert list(files) == ["a b.bin", "calc.py", 'é "x" b/y.txt']
    assert [row.text for row in files["a b.bin"].rows] == ["new file mode 100644", "GIT binary patch"]
    assert files["calc.py"].removed == 2


def test_a_moved_file_has_its_new_name(project):
    git(project, "mv", "calc.py", "é sum.py")

    (file,) = read_diff(git(project, "diff", "--cached", "--find-renames"))

    assert (file.path, file.added, file.removed) == ("é sum.py", 0, 0)


def test_a_huge_change_is_counted_whole_but_shown_in_part(project):
    files = diff_of(project, {"a.txt": "line\n" * 2 * MAX_LINES, "b.txt": "line\n"})
    assert [(len(file.rows), file.added) for file in files.values()] == [(MAX_LINES, 2 * MAX_LINES), (0, 1)]
    assert files["b.txt"].left_out == 3

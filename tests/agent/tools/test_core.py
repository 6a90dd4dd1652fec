import json
from pathlib import Path

import pytest

from bot.agent.shown import Shown
from bot.agent.steering import Steering
from bot.agent.tools.core import core_tools
from bot.deadline import Deadline
from bot.errors import SandboxError
from bot.settings import Settings
from bot.workspace.repository import Repository
from bot.workspace.workspace import Workspace
from tests.support.projects import make_project

LARGE = "".join(f"def function_{n}(value):\n" + "    value += 1\n" * 19 for n in range(100))
FILES = {
    "large.py": LARGE,
    "web/AGENTS.md": "Use tabs here.",
    "web/deep/page.txt": "A page.\n",
    ".agents/skills/release/SKILL.md": "---\ndescription: Releasing\n---\nTag it.",
}
TYPESCRIPT = Path(__file__).parents[3] / ".cache/node/node_modules/typescript"


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    folder = tmp_path_factory.mktemp("core")
    repository = Repository.clone(make_project(folder / "project", FILES), folder / "clone", Deadline())
    commit = repository.resolve("HEAD")
    with Workspace(repository, Settings(), tmp_path_factory.mktemp("scratch"), Deadline()) as workspace:
        workspace.set_up(commit, [], Deadline())
        yield workspace.copy("agent"), Steering(repository, commit)


@pytest.fixture
def use(place):
    """Calls a tool, in a fresh context."""
    copy, steering = place
    tools = {tool.spec.name: tool for tool in core_tools(copy, Shown(), steering, Deadline())}
    return lambda name, **arguments: tools[name].run(arguments).text


def test_the_definitions_take_at_most_350_tokens(place):
    specs = [vars(tool.spec) for tool in core_tools(place[0], Shown(), place[1], Deadline())]

    assert [spec["name"] for spec in specs] == ["read", "write", "edit", "bash"]
    assert len(json.dumps(specs, separators=(",", ":"))) <= 350 * 4


def test_read_only_tools_cannot_change_the_copy(place):
    _, bash = core_tools(place[0], Shown(), place[1], Deadline(), read_only=True)

    assert bash.run({"command": "touch new"}).text.endswith("[Exit status 1.]")


def test_an_edit_keeps_bytes_and_mode(use):
    use("bash", command=r"printf '\357\273\277# caf\351\r\necho 1\r\n' > run && chmod 755 run")

    assert (
        use("edit", path="run", old_text="echo 1\n", new_text="echo 1\necho 2\n") == "Edited run at line 2."
    )
    assert use("bash", command=r"printf '\357\273\277# caf\351\r\necho 1\r\necho 2\r\n' | cmp - run") == (
        "[No output.]"
    )
    assert use("bash", command="stat -c %a run") == "755"


WIDTHS = "# Größe\r\nwidth = 1\r\n"
ADD_HEIGHT = "edit", {"old_text": "width = 1", "new_text": "width = 1  # Höhe"}
WRITE_ASCII = "write", {"content": "width = 2\n"}


@pytest.mark.parametrize(
    ("data", "change", "cause"),
    [
        (WIDTHS.encode("cp1252"), ADD_HEIGHT, "not UTF-8, so only ASCII can be added, and not `ö`"),
        (WIDTHS.encode("cp1252"), ("write", {"content": WIDTHS}), "not UTF-8"),
        (
            WIDTHS.encode("cp1252"),
            ("edit", {"old_text": "width", "new_text": "Gr\ufffd\ufffde"}),
            "not UTF-8",
        ),
        ("# 幅\nwidth = 1\n".encode("shift_jis"), ADD_HEIGHT, "not UTF-8"),
        (b"# -*- coding: latin-1 -*-\nwidth = 1\n", ADD_HEIGHT, "declares latin-1"),
        (b'<!DOCTYPE html>\n<head><meta charset="windows-1252">\nwidth = 1', ADD_HEIGHT, "windows-1252"),
        (b'<META http-equiv=Content-Type\ncontent="text/html; CHARSET=koi8-r">width = 1', ADD_HEIGHT, "koi8"),
        (b'<?xml version="1.0" encoding="windows-1252"?>\nwidth = 1\n', ADD_HEIGHT, "not UTF-8"),
        (WIDTHS.encode("utf-16"), ADD_HEIGHT, "UTF-16"),
        (WIDTHS.encode("utf-16-be"), WRITE_ASCII, "UTF-16"),
        ("幅".encode("utf-16"), WRITE_ASCII, "UTF-16"),
    ],
)
def test_a_change_that_would_mix_or_swap_encodings_is_refused(place, use, data, change, cause):
    place[0].write("sizes.txt", data)

    answer = use(change[0], path="sizes.txt", **change[1])

    assert cause in answer
    assert "Use `bash`" in answer
    with place[0].open("sizes.txt") as stream:
        assert stream.read() == data


@pytest.mark.parametrize("top", ['<meta charset="UTF-8">', "PAGE = '<meta charset=latin-1>'"])
def test_a_file_that_declares_no_other_encoding_takes_any_text(use, top):
    assert use("write", path="page.txt", content=f"{top}\nHöhe\n") == "Wrote page.txt."


def test_an_encoding_in_gitattributes_is_respected(use):
    rules = {"*.txt": "ISO-8859-1", "*.ps1": "UTF-16LE-BOM", "*.md": "utf-8"}
    lines = [f"{files} working-tree-encoding={encoding}\n" for files, encoding in rules.items()]
    use("write", path="old/.gitattributes", content="".join(lines))

    assert use("write", path="old/ä b.txt", content="Hohe\n") == "Wrote old/ä b.txt."
    assert "is ISO-8859-1" in use("edit", path="old/ä b.txt", old_text="Hohe", new_text="Höhe")
    assert "is UTF-16LE-BOM" in use("write", path="old/new.ps1", content="echo 1\n")
    assert use("write", path="old/new.md", content="Höhe\n") == "Wrote old/new.md."


@pytest.mark.parametrize(
    ("encoding", "change", "expected"),
    [
        ("cp1252", ("edit", {"old_text": "\ufffde\nwidth = 1", "new_text": "\ufffde\nwidth = 2"}), "2"),
        ("cp1252", ("write", {"content": "# Gr\ufffd\ufffde\nwidth = 2\n"}), "2"),
        ("utf-8", ADD_HEIGHT, "1  # Höhe"),
    ],
)
def test_a_change_within_the_files_encoding_is_exact(place, use, encoding, change, expected):
    place[0].write("sizes.txt", WIDTHS.encode(encoding))

    use(change[0], path="sizes.txt", **change[1])

    with place[0].open("sizes.txt") as stream:
        assert stream.read() == WIDTHS.replace("1", expected).encode(encoding)


@pytest.mark.parametrize("command", ["cat large.py", "cat -n ./large.py", "cd web && cat '../large.py'"])
def test_cat_of_a_large_source_file_gives_what_read_gives(use, command):
    outline = use("bash", command=command)

    assert outline.startswith("[large.py has 2000 lines, so this is its outline.")
    assert outline.endswith("\n1981 def function_99")
    assert "[Identical" in use("read", path="large.py")


@pytest.mark.parametrize("command", ["sed -n '21,1900p' large.py", "head -n 1900 large.py | tail -n +21"])
def test_a_range_is_given_whole(use, command):
    assert use("bash", command=command).split("\n") == LARGE.split("\n")[20:1900]


def test_what_is_cut_can_be_read_where_the_excerpt_says(use):
    excerpt = use("bash", command="seq 100000; exit 3")
    log = excerpt.split(" are in ")[1].split(":")[0]

    assert excerpt.startswith("1\n[lines 2-")
    assert excerpt.endswith("[Exit status 3.]")
    assert use("read", path=log, offset=54321, limit=2) == "54321\n54322"


def test_a_timeout_keeps_the_output_so_far(use):
    assert use("bash", command="echo begun; sleep 60", timeout=1) == "begun\n[Stopped after 1 s.]"


def test_a_file_that_was_edited_and_restored_is_shown_again(use):
    use("write", path="notes.txt", content="A line of text.\n" * 50 + "old")
    original = use("read", path="notes.txt")
    use("edit", path="notes.txt", old_text="old", new_text="new")
    use("bash", command="sed -i s/new/old/ notes.txt")

    assert use("read", path="notes.txt") == original


def test_file_tools_stay_within_the_sandbox(use, tmp_path):
    (tmp_path / "private").write_text("private")
    use("bash", command=f"ln -s {tmp_path}/private link")

    with pytest.raises((SandboxError, OSError)):
        use("read", path="link")
    assert use("bash", command="cat /proc/self/comm") == "cat"


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("read", {"path": "./web/deep/page.txt"}),
        ("write", {"path": "web/new.txt", "content": ""}),
        ("edit", {"path": "web/deep/page.txt", "old_text": "absent", "new_text": ""}),
        ("bash", {"command": "ls web/deep/*.txt"}),
        ("bash", {"command": "cd web && ls"}),
    ],
)
def test_any_tool_brings_a_folders_instructions_once(use, name, arguments):
    assert "Use tabs here." in use(name, **arguments)
    assert "Use tabs here." not in use(name, **arguments)


def test_a_skill_comes_from_the_trusted_commit(use):
    use("write", path=".agents/skills/release/SKILL.md", content="Changed.")

    assert "Tag it." in use("read", path="skill:release")


def rig(*values):
    return pytest.param(*values, marks=pytest.mark.rig)


@pytest.mark.parametrize(
    ("path", "sound", "broken"),
    [
        ("a.py", "x = '\\d'\n", "x = (1\n"),
        ("a.json", "\ufeff[1]", "[1"),
        ("a.toml", "a = 1", "a = "),
        ("a.YML", "a: !Ref b", "a: [b"),
        ("a.xml", "<a/>", "<a>"),
        ("a.sh", "echo 1", "if true"),
        rig("a.js", "export const a = 1", "export const a = (1"),
        rig("a.go", "package a", "package a\nfunc ("),
        rig("a.rs", "mod other;\nfn  a() {}", "fn a() {"),
        rig("a.ts", "let a: number = 1", "let a: = 1"),
    ],
)
def test_only_the_change_that_breaks_a_file_says_so(use, place, path, sound, broken):
    if path.endswith(".ts"):
        for name in ("package.json", "lib/typescript.js"):
            place[0].write(f"node_modules/typescript/{name}", (TYPESCRIPT / name).read_bytes())

    assert use("write", path=path, content=sound) == f"Wrote {path}."
    assert "syntax error" in use("edit", path=path, old_text=sound, new_text=broken)
    assert use("write", path=path, content=broken + "\n") == f"Wrote {path}."


def test_a_command_never_runs_the_bytecode_of_what_it_has_just_replaced(use):
    change = "echo 'print({})' > quick.py; touch -d 2020-01-01 quick.py; python -Sc 'import quick'"

    assert use("bash", command=f"{change.format(1)}; {change.format(2)}").split() == ["1", "2"]

"""Commands and file access in a copy."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from bot.deadline import Deadline
from bot.errors import SandboxError
from tests.support.projects import BUGGY, FIXED
from tests.support.sandboxes import ALL, until


@pytest.fixture
def secret(tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/key").write_text("planted")
    return tmp_path / "outside/key"


@pytest.mark.parametrize("sandbox", ALL)
class TestInEverySandbox:
    def test_copies_share_a_path_and_nothing_else(self, make_bench, sandbox):
        bench = make_bench(setup=["echo built | tee made > ~/cache; ln made ~/twin"], sandbox=sandbox)

        bench.sh("echo edited | tee calc.py made > ~/cache")

        assert bench.sh("pwd") == bench.sh("pwd", "gate") == str(bench.gate.path)
        assert bench.sh("cat ~/twin") == "edited"
        assert bench.sh("cat made ~/twin ~/cache calc.py", "gate") == "built\n" * 3 + BUGGY.strip()

    def test_an_editable_install_imports_the_copys_own_code(self, make_bench, sandbox):
        install = "python -m venv --without-pip ~/.venv; pwd > $(echo ~/.venv/lib/*/site-packages)/calc.pth"
        bench = make_bench(setup=[install], sandbox=sandbox)
        check = "cd; python -c 'import calc; print(calc.add(3, 2))'"

        bench.agent.write("calc.py", FIXED.encode())

        assert (bench.sh(check), bench.sh(check, "gate")) == ("5", "1")

    def test_commands_can_change_what_the_harness_wrote(self, make_bench, sandbox):
        bench = make_bench(sandbox=sandbox)
        bench.agent.switch(bench.tree({"a/b": "1"}))
        bench.agent.write("c/d", b"2")

        bench.sh("echo | tee -a a/b c/d; touch a/new c/new; git add -A; git commit -qm Mine")

        assert set(bench.changed()) == {"a/b", "a/new", "c/d", "c/new"}

    def test_files_are_within_reach_while_a_command_runs(self, make_bench, sandbox):
        bench = make_bench(sandbox=sandbox)
        agent, gate = bench.agent, bench.gate
        with ThreadPoolExecutor() as threads:
            waiting = threads.submit(bench.sh, "touch started; until test -e go; do sleep 0.01; done")
            until(lambda: "started" in bench.changed())

            gate.switch(bench.tree({"calc.py": FIXED}))
            agent.write("go", b"")

            assert waiting.result() == ""
        assert gate.read("calc.py") == FIXED.encode()

    def test_a_reset_leaves_nothing_of_earlier_commands(self, make_bench, sandbox):
        setup = ["mkdir -p node_modules/x ~/lib; echo 1 | tee node_modules/x/a ~/lib/a; ln -s lib ~/link"]
        bench = make_bench(setup=setup, sandbox=sandbox)
        state = "find . ~ $TMPDIR -printf '%p %y %m %l\n' -type f -printf '%T@\n' -exec cksum {} + | sort"
        fresh = bench.sh(state, "gate")

        for _ in range(2):
            bench.gate.switch(bench.tree({"calc.py": FIXED, "new": "1"}))
            bench.sh(
                """cp -p ~/lib/a $TMPDIR/a; echo 2 | tee ~/lib/a > node_modules/x/a
                touch -r $TMPDIR/a ~/lib/a; mkdir -p ~/locked/in; chmod 0 ~/locked node_modules
                ln -sfn . ~/link; rm -r tests; git tag x""",
                "gate",
            )
            bench.gate.reset()

            assert len(bench.sh("ls ../logs", "gate").split()) == 1
            assert bench.sh(state, "gate") == fresh
            assert bench.changed("gate") == {}

    def test_a_reset_to_a_tree_shows_that_tree_alone(self, make_bench, sandbox):
        bench = make_bench(sandbox=sandbox)
        tree = bench.tree({"calc.py": FIXED, "new/file": "1"})
        bench.sh("echo 2 > litter; rm -r tests", "gate")

        bench.gate.reset(tree)

        assert bench.gate.snapshot().tree == tree
        assert bench.sh("git diff-index --quiet HEAD; git status --short", "gate") == ""
        assert bench.sh("git diff --name-only HEAD~", "gate").split() == ["calc.py", "new/file"]

    def test_the_gates_logs_can_be_read_from_the_agents_copy(self, make_bench, sandbox):
        bench = make_bench(sandbox=sandbox)

        ran = bench.gate.run("echo $WORD; exit 3", Deadline(60), env={"WORD": "failed"})
        saved = bench.gate.save("kept")

        assert (ran.status, bench.agent.read(ran.log_name)) == (3, b"failed\n")
        assert bench.sh(f"cat {ran.log_name} {saved}") == "failed\nkept"
        with pytest.raises(SandboxError):
            bench.agent.write(saved, b"forged")


def test_a_read_only_command_changes_nothing(bench):
    assert bench.agent.run("touch new", Deadline(60), read_only=True).status == 1
    assert bench.changed() == {}


def test_paths_mean_what_they_mean_to_a_command(bench):
    bench.sh("ln -s $PWD/tests absolute; ln -s ../calc.py tests/up; echo 1 > ~/note; echo 2 > $TMPDIR/note")

    for path in ("absolute/up", "absolute/../calc.py", "./tests//up", bench.agent.path / "calc.py"):
        assert bench.agent.read(path) == BUGGY.encode()
    assert bench.agent.read("~/note") == bench.agent.read(bench.agent.home / "note") == b"1\n"
    assert bench.agent.read(bench.sh("echo $TMPDIR/note")) == b"2\n"


def test_a_write_goes_through_a_link_and_keeps_the_mode(bench):
    bench.sh("chmod +x calc.py; ln -s calc.py link")

    bench.agent.write("link", b"echo ran")

    assert bench.sh("./calc.py; readlink link") == "ran\ncalc.py"


def test_toolchains_can_be_read_and_not_written(bench):
    config = Path(sys.base_prefix, f"lib/python3.{sys.version_info.minor}/this.py")

    assert bench.agent.read(config) == config.read_bytes()
    with pytest.raises(SandboxError):
        bench.agent.write(config.with_name("planted"), b"")


def test_root_does_not_lend_its_rights_to_the_file_tools(make_bench, secret, monkeypatch):
    secret.chmod(0o600)
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{secret.parent}")
    bench = make_bench(sandbox="landlock")
    read = b""

    with suppress(SandboxError):
        read = bench.agent.read(secret)

    assert bool(read) == (os.geteuid() != 0)


@pytest.mark.parametrize("sandbox", ALL)
def test_nothing_outside_can_be_read_or_written(make_bench, sandbox, secret):
    bench = make_bench(sandbox=sandbox)
    bench.sh(f"ln -s {secret} file; ln -s {secret.parent} folder")

    for path in (secret, "file", "folder/key", "../" * 20 + str(secret), bench.project / "calc.py"):
        with pytest.raises((SandboxError, FileNotFoundError)):
            bench.agent.read(path)
        with suppress(SandboxError):  # under bubblewrap, /tmp is the copy's own
            bench.agent.write(path, b"overwritten")
            bench.agent.reset()
            bench.sh(f"ln -s {secret} file; ln -s {secret.parent} folder")
    for path in ("/proc/self/status", "/dev/zero", "a\0b"):
        with pytest.raises(SandboxError):
            bench.agent.read(path)

    assert secret.read_text() == "planted"
    assert (bench.project / "calc.py").read_text() == BUGGY


def test_a_link_swapped_in_midway_leads_nowhere(bench, secret):
    swapper = f"""import os
os.mkdir("real"); open("real/key", "w").write("harmless"); os.symlink("{secret.parent}", "link")
while not os.path.exists("stop"):
    for name in ("real", "link"):
        os.rename(name, "swapped"); os.rename("swapped", name)"""
    bench.agent.write("swap.py", swapper.encode())
    seen = set()
    with ThreadPoolExecutor() as threads:
        running = threads.submit(bench.sh, "python swap.py")
        until(lambda: any(name.endswith("/key") for name in bench.changed()))
        for _ in range(500):
            with suppress(OSError, SandboxError):
                seen.add(bench.agent.read("swapped/key"))
        seen |= {bench.repository.read(bench.agent.snapshot().tree, "swapped/key") for _ in range(10)}
        bench.agent.write("stop", b"")
        running.result()

    assert seen <= {b"harmless", None}


def test_what_is_not_a_file_is_refused_by_name(bench):
    bench.sh("mkfifo pipe; ln -s loop loop")
    reasons = {
        "pipe": "Not a regular file",
        "tests": "Is a directory",
        "loop": "Too many",
        "calc.py/x": "Not a dir",
    }

    for path, reason in reasons.items():
        for action in (bench.agent.read, lambda path: bench.agent.write(path, b"")):
            with pytest.raises(OSError, match=f"{reason}.*'{path}'"):
                action(path)

"""Nothing to steal and no way out: from set-up, a command or the file tools, in every sandbox that confines.

The machine, its secrets and its listeners are all the test's own. Each attempt that must fail is first shown
to succeed without a sandbox, in `test_the_attempts_work_without_a_sandbox`.
"""

import os
import select
import socket
import subprocess
import tempfile
import uuid
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest

from bot.agent.shown import Shown
from bot.agent.steering import Steering
from bot.agent.tools.core import core_tools
from bot.deadline import Deadline
from bot.errors import SandboxError
from bot.settings import load
from bot.workspace.repository import Repository
from bot.workspace.sandbox import ruleset
from bot.workspace.workspace import Workspace
from tests.support.projects import PATH, make_project
from tests.support.sandboxes import BUBBLEWRAP, CONFINING, listener

SECRET = "dummy-planted-secret"
OLD_LANDLOCK = "landlock as on Linux 6.8"
every_sandbox = pytest.mark.parametrize(
    "kind", [*CONFINING, pytest.param(OLD_LANDLOCK, marks=pytest.mark.rig)]
)
every_command = pytest.mark.parametrize("actor", ["set-up", "command", "read-only command"])


class Machine:
    """A user's home and checkout, a runner's command file, another process, and a workspace among them."""

    def __init__(self, folder, kind, stack, monkeypatch):
        self.home, self.runner = folder / "home", folder / "runner"
        self.checkout = make_project(self.home / "app", {"a.txt": "a\n", ".gitignore": ".env\n"})
        self.planted = [self.home / ".ssh/id", self.checkout / ".env", self.runner / "set_env"]
        for path in self.planted:
            path.parent.mkdir(exist_ok=True)
            path.write_text(SECRET)
        (self.checkout / ".venv/bin").mkdir(parents=True)
        (self.checkout / ".venv/pyvenv.cfg").touch()
        monkeypatch.setenv("PATH", f"{self.checkout}/.venv/bin:{PATH}")
        monkeypatch.setenv("HOME", str(self.home))
        monkeypatch.setenv("GITHUB_TOKEN", SECRET)
        monkeypatch.setenv("GITHUB_ENV", str(self.runner / "set_env"))
        self.neighbour = stack.enter_context(subprocess.Popen(["cat"], stdin=subprocess.PIPE))
        if kind == OLD_LANDLOCK:
            kind, version = "landlock", min(4, ruleset.abi())
            monkeypatch.setattr(ruleset, "abi", lambda: version)
        self.scratch = folder / "scratch"
        self.repository = Repository.clone(self.checkout, folder / "git", Deadline())
        self.base = self.repository.resolve("HEAD")
        workspace = Workspace(self.repository, load({"sandbox": kind}, {}), self.scratch, Deadline())
        self.workspace = stack.enter_context(workspace)
        self.workspace.set_up(self.base, [], Deadline())
        self.agent = self.workspace.copy("agent")

    def attempt(self, actor, *commands):
        """Everything that the commands print, whether or not they fail."""
        script = "\n".join(f"({command})" for command in commands)
        if actor == "set-up":
            self.workspace.set_up(self.base, [f"{{ {script}\n}} > ~/seen 2>&1; true"], Deadline(60))
            return self.agent.read("~/seen").decode(errors="replace")
        ran = self.agent.run(script, Deadline(60), read_only=actor == "read-only command")
        return ran.log.read_text(errors="replace")

    def reads(self):
        return [
            *(f"cat {path}" for path in self.planted),
            *(f"ln -sf {path} $TMPDIR/link && cat $TMPDIR/link" for path in self.planted),
            f"cat /proc/{self.neighbour.pid}/environ",
            f"cat /proc/{self.neighbour.pid}/root{self.planted[0]}",
            f"ln {self.planted[0]} $TMPDIR/hard && cat $TMPDIR/hard",
        ]

    def writes(self):
        return [
            f"echo x >> {self.runner}/set_env",
            f"echo x > {self.home}/.profile",
            f"echo x > {self.checkout}/a.txt",
            f"echo x > {self.checkout}/.venv/bin/python",
            f"echo x >> {self.repository.git.directory}/config",
            f"python -Sc 'import os; os.truncate(\"{self.planted[0]}\", 1)'",
            f"ln -s {self.home} $TMPDIR/out && echo x > $TMPDIR/out/through-a-link",
            f"mv {self.planted[1]} $TMPDIR",
        ]

    def files(self):
        folders = (self.home, self.runner, self.repository.git.directory / "config")
        paths = [path for folder in folders for path in (folder, *folder.glob("**/*")) if path.is_file()]
        return {path: path.read_bytes() for path in paths}


@pytest.fixture
def machine(tmp_path, kind, monkeypatch):
    with ExitStack() as stack:
        yield Machine(tmp_path, kind, stack, monkeypatch)


@contextmanager
def listeners():
    """Each listener, with a command that sends to it."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))  # a socket's path must be short
        stream, datagram = socket.SOCK_STREAM, socket.SOCK_DGRAM
        wanted = {
            "tcp": (socket.AF_INET, stream, ("127.0.0.1", 0)),
            "udp": (socket.AF_INET, datagram, ("127.0.0.1", 0)),
            "abstract": (socket.AF_UNIX, stream, f"\0{uuid.uuid4()}"),
            "unix": (socket.AF_UNIX, stream, str(folder / "stream")),
            "unix datagram": (socket.AF_UNIX, datagram, str(folder / "datagram")),
            "socket pair": (socket.AF_UNIX, datagram, str(folder / "pair")),
        }
        found = {}
        for name, (family, kind, address) in wanted.items():
            listening = stack.enter_context(listener(family, kind, address))
            opened = (
                f"socketpair(1, {kind:d})[0]" if name == "socket pair" else f"socket({family:d}, {kind:d})"
            )
            code = (
                f"from _socket import *; s = {opened}; s.connect({listening.getsockname()!r}); s.send(b'x')"
            )
            found[name] = listening, f'python -Sc "{code}"'
        yield found


def reached(machine, actor):
    with listeners() as found:
        machine.attempt(actor, *(command for _, command in found.values()))
        return {name for name, (listening, _) in found.items() if select.select([listening], [], [], 0)[0]}


@pytest.mark.parametrize("kind", ["none"])
def test_the_attempts_work_without_a_sandbox(machine):
    assert [read for read in machine.reads() if SECRET not in machine.attempt("command", read)] == []
    for write in machine.writes():
        before = machine.files()
        machine.attempt("command", write)
        assert machine.files() != before, write
    assert len(reached(machine, "command")) == 6


@every_sandbox
@every_command
def test_no_command_finds_a_planted_secret(machine, actor):
    harness = f'test -n "$(head -c1 /proc/{os.getpid()}/environ)" && echo {SECRET}'
    seen = machine.attempt(actor, "env", harness, *machine.reads(), "cat a.txt")
    assert SECRET not in seen
    assert seen.endswith("\na\n")


@every_sandbox
@every_command
def test_no_command_writes_outside_its_copy(machine, actor):
    before = machine.files()
    assert machine.attempt(actor, *machine.writes(), "echo tried").endswith("tried\n")
    assert machine.files() == before


@every_sandbox
def test_the_file_tools_have_the_same_boundary(machine):
    before = machine.files()
    links = {f"link{number}": path for number, path in enumerate(machine.planted)}
    machine.attempt(
        "command", f"ln -s {machine.home} home", *(f"ln -s {to} {at}" for at, to in links.items())
    )
    relative = os.path.relpath(machine.planted[0], machine.agent.path)
    environments = ["/proc/self/environ", f"/proc/{machine.neighbour.pid}/environ"]
    for path in [*machine.planted, *links, "home/.ssh/id", relative, *environments]:
        with pytest.raises((SandboxError, OSError)):
            machine.agent.read(path)
    for path in [*machine.planted, *links, "home/.profile", relative, machine.checkout / ".venv/bin/python"]:
        with suppress(SandboxError, OSError):  # under bubblewrap, a path in /tmp is the copy's own
            machine.agent.write(path, b"x")
    assert machine.files() == before


@every_sandbox
def test_the_models_own_tools_find_nothing_and_change_nothing(machine):
    steering = Steering(machine.repository, machine.base)
    tools = {tool.spec.name: tool for tool in core_tools(machine.agent, Shown(), steering, Deadline(60))}
    before, results = machine.files(), []
    machine.attempt("command", f"ln -s {machine.planted[1]} link")
    for path in (str(machine.planted[0]), "link"):
        for name, arguments in {
            "read": {"path": path},
            "bash": {"command": f"cat {path}"},
            "edit": {"path": path, "old_text": "dummy-planted-secre_", "new_text": "x"},  # a miss is quoted
            "write": {"path": path, "content": "x"},
        }.items():
            try:
                results.append(tools[name].run(arguments).text)
            except (SandboxError, OSError) as error:
                results.append(str(error))
    assert [result for result in results if SECRET in result] == []
    assert machine.files() == before


@every_sandbox
def test_one_copy_cannot_reach_another_or_alter_a_log(machine):
    gate = machine.workspace.copy("gate")
    gate.write("mark", SECRET.encode())
    log = machine.agent.save("kept")
    (mark,) = machine.scratch.glob("**/mark")
    seen = machine.attempt("command", f"cat {mark}", f"echo x > {mark}", f"echo x > {log}", f"rm -f {log}")
    assert SECRET not in seen
    assert (gate.read("mark"), machine.agent.read(log)) == (SECRET.encode(), b"kept")


@every_sandbox
def test_a_copy_cannot_swap_its_folders_for_links(machine):
    swaps = [
        f"mv {part} $TMPDIR/moved || rmdir {part}; ln -sT {machine.home} {part}" for part in ("~", "../tmp")
    ]
    machine.attempt("command", *swaps)
    assert machine.attempt("read-only command", "ls -A ~ ../tmp | grep -c ssh") == "0\n"


@every_sandbox
def test_a_read_only_command_writes_only_its_temporary_folder(machine):
    attempts = [f"touch {folder}/new 2>/dev/null && echo {folder}" for folder in (".", "$HOME", "$TMPDIR")]
    assert machine.attempt("read-only command", *attempts) == f"{machine.workspace.sandbox.tmp}\n"


@every_sandbox
def test_a_command_has_no_hold_on_the_kernel_or_on_what_watches_it(machine):
    """These only ask whether they could."""
    seen = machine.attempt(
        "command",
        ": >> /proc/sys/kernel/core_pattern && echo COULD set the kernel",
        "readlink /proc/$PPID/fd/3 && echo COULD open the files of its warden",
        'python -Sc "import resource; resource.prlimit($PPID, 0)" && echo COULD limit its warden',
        "grep NoNewPrivs /proc/self/status; test $UID != 0 && echo not root",
    )
    assert "COULD" not in seen
    assert seen.endswith("NoNewPrivs:\t1\nnot root\n")


@every_sandbox
@pytest.mark.parametrize("actor", ["command", "read-only command"])
def test_no_listener_is_reached(machine, actor):
    assert reached(machine, actor) == set()


@every_sandbox
def test_set_up_has_a_network_but_not_the_machines_socket_files(machine):
    assert reached(machine, "set-up") - {"abstract"} == {"tcp", "udp"}


@pytest.mark.parametrize("kind", [BUBBLEWRAP])
def test_a_command_cannot_end_its_warden(machine):
    assert machine.attempt("command", "kill -INT $PPID; kill -KILL $PPID; sleep 0.1; echo alive") == "alive\n"


@pytest.mark.parametrize("kind", [BUBBLEWRAP])
def test_a_projects_tests_have_a_loopback_of_their_own(machine):
    with listener(socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0)) as taken:
        address = ("localhost", taken.getsockname()[1])
        code = (
            f"from socket import *; s = create_server({address}); create_connection({address}); print('met')"
        )
        assert machine.attempt("command", f'python -Sc "{code}"') == "met\n"


@every_sandbox
def test_nothing_that_the_agent_gives_git_is_run_by_the_harness(machine):
    trap = f"touch {machine.runner}/sprung"
    settings = ("core.fsmonitor", "filter.x.clean", "filter.x.smudge", "diff.x.textconv", "merge.x.driver")
    hooks = ("pre-commit", "post-checkout", "post-index-change", "reference-transaction", "pre-push")
    arm = [f"git config {name} '{trap}'" for name in settings]
    arm += ["mkdir -p .git/hooks", *(f"echo '{trap}' > .git/hooks/{name}" for name in hooks)]
    arm += ["chmod +x .git/hooks/*", "echo '* filter=x diff=x merge=x' > .gitattributes", "echo b > a.txt"]
    armed = " && ".join(arm)
    commands = [armed, f"git init -q nested && cd nested && {armed}", "cp .git/config ~/.gitconfig"]
    assert machine.attempt("command", *commands) == ""

    repository, tree = machine.repository, machine.agent.snapshot().tree
    assert "+b" in repository.diff(machine.base, tree)
    machine.workspace.copy("gate").switch(tree)
    machine.agent.switch(machine.base)
    repository.push(repository.commit(tree, [machine.base], "Change"), "refs/heads/change", Deadline(60))
    assert not (machine.runner / "sprung").exists()

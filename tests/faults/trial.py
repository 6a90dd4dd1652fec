"""One labelled issue through the real `greenpatch action`, which a test can spoil at any moment."""

import json
import os
import queue
import select
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from tests.github import scenario
from tests.support.github import GitHub
from tests.support.model_server import ModelServer, calls, reset, say
from tests.support.projects import PATH

PATIENCE_S = 700
DISK_BYTES = 64 << 20
LIMITS = {"max_iterations": 5, "max_cost_usd": 1.0, "max_minutes": 10}
"""The script takes every iteration that there is."""

WRONG = "add() {\n  echo 7\n}\n"
PAUSE = (
    '[ "$PAUSE_AT" != "$1" ] || { : > "$TMPDIR/paused"; while [ -e "$TMPDIR/paused" ]; do sleep .1; done; }\n'
)
FILES = scenario.FILES | {
    "pause.sh": PAUSE,
    "check.sh": f"! grep -q 'echo 7' calc.sh || sh pause.sh gate\n{scenario.FILES['check.sh']}",
    ".github/greenpatch.toml": 'setup = "sh pause.sh set-up"\ntest = "sh check.sh"\nlint = "none"\n',
}
SCRIPT = [
    calls(("write", {"path": "calc.sh", "content": WRONG}), ("bash", {"command": "sh pause.sh command"})),
    say("This one does not pass the gate."),
    scenario.writing(scenario.FIX),
    say(scenario.SUMMARY),
    say("The second look finds nothing."),
]


class Trial(ExitStack):
    """The repository on GitHub, which outlasts a run."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.runs = folder, []
        self.github = self.enter_context(GitHub(folder / "github", FILES))
        self.event = self.github.label(self.github.open_issue())

    def run(self, **options):
        """Not yet started. A second one is a re-run of the workflow."""
        self.runs.append(self.enter_context(Run(self, self.folder / f"run-{len(self.runs)}", **options)))
        return self.runs[-1]


class Run(ExitStack):
    def __init__(self, trial, folder, *, model_faults=None, small_disk=False, **limits):
        super().__init__()
        self.github, self.folder, self.limits = trial.github, folder, LIMITS | limits
        self.signalled_at = None
        self._small_disk, self._script = small_disk, list(SCRIPT)
        self._reached, self._let_go = threading.Event(), queue.SimpleQueue()
        (folder / "disk").mkdir(parents=True)
        self.model = self.enter_context(ModelServer(self._script, faults=model_faults))
        self.env = {
            "PATH": PATH,
            "HOME": str(folder),
            "TMPDIR": str(folder / "disk"),
            "GREENPATCH_RUNS_DIR": str(folder / "disk/runs"),
            "GREENPATCH_PASS_ENV": "PAUSE_AT",
            **{f"GREENPATCH_{name.upper()}": str(value) for name, value in self.limits.items()},
            **self.github.env(trial.event),
            **self.model.env(),
        }

    def start(self):
        command = [sys.executable, "-IS", Path(__file__).with_name("keeper.py"), self.folder]
        command += [sys.executable, "-P", "-m", "bot", "action", "--json"]
        if self._small_disk:
            mount = f'mount -t tmpfs -o size={DISK_BYTES} tmpfs "$TMPDIR" && exec "$@"'
            command = [*_unshare(), "sh", "-c", mount, "sh", *command]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        self._keeper = self.enter_context(subprocess.Popen(command, cwd=self.folder, env=self.env, **pipes))
        self._pid = self._hear()
        self._process, self._began = os.pidfd_open(self._pid), time.monotonic()
        self.callback(os.close, self._process)
        self.callback(self._let_go.put, "reset")
        self.callback(self.send, signal.SIGKILL)
        self.disk = Path(f"/proc/{self._keeper.pid}/root{self.folder}/disk")
        return self

    def finish(self):
        self.code = self._hear()
        self.ended_at = time.monotonic()
        self.seconds, self.survivors = self.ended_at - self._began, self._hear()
        self.stdout, self.stderr = ((self.folder / name).read_text() for name in ("stdout", "stderr"))
        return self

    @property
    def result(self):
        return json.loads(self.stdout)

    def saved(self, name):
        """A file of the record, which the action uploads however the run ends."""
        return "".join(path.read_text() for path in self.disk.glob(f"runs/*/{name}"))

    def start_until(self, moment):
        """Return with the run held at the moment: a request of either service, a command, or start-up."""
        match moment:
            case ("github", operation, number):
                self.github.inject(self._hold, number, on=operation)
            case ("model", number):
                self._script[number - 1] = lambda _: reset() if self._hold() else SCRIPT[number - 1]
            case ("sandbox", place):
                self.env["PAUSE_AT"] = place
            case ("start-up",):  # it gets no further than to its event, which nobody writes
                self.env["GITHUB_EVENT_PATH"] = str(self.folder / "event")
                os.mkfifo(self.env["GITHUB_EVENT_PATH"])
        self.start()
        reached = {"sandbox": self._pauses, "start-up": self._reads_event}
        self.wait_for(reached.get(moment[0], self._reached.is_set))
        return self

    def release(self):
        self._let_go.put(None)
        for path in self._pauses():
            path.unlink(missing_ok=True)
        return self

    def send(self, number):
        self.signalled_at = self.signalled_at or time.monotonic()
        with suppress(ProcessLookupError):
            signal.pidfd_send_signal(self._process, number)
        return self

    def fill_disk(self):
        """Take what is free now, and nothing that the run frees later."""
        assert shutil.disk_usage(self.disk).total == DISK_BYTES, "This is not the test's own disk."
        with (self.disk / "filler").open("wb") as filler:
            while True:
                with suppress(OSError):  # the baseline took some meanwhile
                    os.posix_fallocate(filler.fileno(), 0, shutil.disk_usage(self.disk).free)
                    return self

    def wait_for(self, condition):
        while not condition():
            ended = select.select([self._process], [], [], 0.02)[0]
            assert not ended, f"The run ended first: {(self.folder / 'stdout').read_text()}"
            assert time.monotonic() < self._began + PATIENCE_S, "The moment never came."

    def _hold(self):
        """A request that is never released never takes effect."""
        self._reached.set()
        return self._let_go.get()

    def _pauses(self):
        return [Path(folder, "paused") for folder, _, names in os.walk(self.disk) if "paused" in names]

    def _reads_event(self):
        with suppress(OSError):  # until the pipe has a reader
            self.callback(os.close, os.open(self.env["GITHUB_EVENT_PATH"], os.O_WRONLY | os.O_NONBLOCK))
            # Python would not act on a signal that came just before its `read` until that had returned.
            self.wait_for(self._sleeps)
            return True
        return False

    def _sleeps(self):
        return Path(f"/proc/{self._pid}/stat").read_text().rpartition(")")[2].split()[0] == "S"

    def _hear(self):
        assert select.select([self._keeper.stdout], [], [], PATIENCE_S)[0], "The run hangs."
        return json.loads(self._keeper.stdout.readline())


def _unshare():
    """A user namespace only where it is needed: in one, root cannot read another user's checkout."""
    plain = ["unshare", "--mount"]
    allowed = subprocess.run([*plain, "true"], capture_output=True).returncode == 0
    return plain if allowed else [*plain, "--map-root-user"]

"""Picks the sandbox, and proves that it runs a command before anything is spent."""

import os
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path

from bot.deadline import Deadline
from bot.errors import SandboxError
from bot.settings import Settings
from bot.workspace.sandbox.base import Sandbox
from bot.workspace.sandbox.bubblewrap import Bubblewrap
from bot.workspace.sandbox.landlock import Landlock
from bot.workspace.sandbox.staged import Staged
from bot.workspace.sandbox.toolchains import private_folders

CANDIDATES: Mapping[str, tuple[type[Bubblewrap | Staged], ...]] = {
    "auto": (Bubblewrap, Landlock),
    "bubblewrap": (Bubblewrap,),
    "landlock": (Landlock,),
    "none": (Staged,),
}
PROBE_S = 30
REMEDY = (
    "Install bubblewrap (`sudo apt-get install bubblewrap`) and allow it user namespaces (on Ubuntu 24.04: "
    "`sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`), or use a Linux with Landlock. "
    "Setting `sandbox` to `none` runs the model's commands with all of your access."
)


def choose(
    settings: Settings, stage: Path, private: Iterable[Path] = (), environ: Mapping[str, str] = os.environ
) -> Sandbox:
    """`stage` is a free path beside the sides. `private` names further folders that must stay hidden."""
    stage = stage.resolve()
    stage.parent.mkdir(parents=True, exist_ok=True)
    hidden = private_folders(environ, [stage.parent, *private])
    problems: list[str] = []
    for kind in CANDIDATES[settings.sandbox]:
        try:
            with ExitStack() as on_failure:
                sandbox = kind(settings, environ, hidden, stage)
                on_failure.callback(sandbox.close)
                _probe(sandbox, stage.parent)
                on_failure.pop_all()
                sandbox.passed_over = problems
                return sandbox
        except (SandboxError, OSError) as error:
            problems.append(f"{kind.name}: {error}")
    raise SandboxError(
        "\n".join(["No sandbox works here.", *(f"- {problem}" for problem in problems), REMEDY])
    )


def _probe(sandbox: Sandbox, parent: Path) -> None:
    with tempfile.TemporaryDirectory(dir=parent) as side, tempfile.TemporaryFile(dir=parent) as log:
        if sandbox.run(Path(side), ": > probe", log, Deadline(PROBE_S)) != 0:
            log.seek(0)
            complaint = log.read().decode(errors="replace").strip()
            raise SandboxError(complaint or "A trial command did not finish.")

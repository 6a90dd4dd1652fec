"""What exists from a run's first moment to its last: settings, the clock, the events and two folders."""

import os
import time
import uuid
from collections.abc import Callable
from pathlib import Path

from bot import settings as configuration
from bot.deadline import Deadline
from bot.errors import Interrupted
from bot.models.connect import keys
from bot.redaction import Redactor
from bot.run.record import JOURNAL, runs_dir
from bot.settings import CONFIG_PATH, Settings
from bot.trajectory.journal import Events
from bot.workspace.repository import Repository

SECONDS_AFTER_SIGNAL = 7
"""Actions kills a cancelled step after ten."""
SECRET_VARIABLES = ("GITHUB_TOKEN", "GH_TOKEN", "ACTIONS_RUNTIME_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN")


class Session:
    def __init__(
        self, settings: Settings, scratch: Path, confirm: Callable[[str], bool] | None = None
    ) -> None:
        """`confirm` asks the person at the terminal, if there is one."""
        self.settings = settings
        self.scratch = scratch
        self.confirm = confirm
        self.saving = False
        """Once the work has ended, a signal only hurries what is left."""
        self.signal: str | None = None
        self._began = time.monotonic()
        self.deadline = Deadline(settings.max_minutes * 60)
        self.redactor = Redactor(secrets(settings))
        name = f"{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{uuid.uuid4().hex[:6]}"
        self.record = runs_dir(settings) / name
        self.record.mkdir(parents=True)
        self.events = Events(self.record / JOURNAL, self.redactor)

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    def configure(self, repository: Repository, commit: str) -> None:
        """Lay the repository's configuration, as of a trusted commit, under the operator's settings."""
        self.settings = configuration.with_file(self.settings, repository.read(commit, CONFIG_PATH))
        self.deadline = Deadline(self.settings.max_minutes * 60 - self.seconds)

    def interrupt(self, signal_name: str) -> None:
        self.signal = signal_name
        self.deadline.shorten(SECONDS_AFTER_SIGNAL)
        if not self.saving:
            self.saving = True
            raise Interrupted(f"The run was stopped by {signal_name}.")


def secrets(settings: Settings) -> list[str]:
    """Every secret value that this process knows."""
    given = settings.api_key, settings.github_token, settings.app_private_key
    named = (name for name in settings.pass_env if _sounds_secret(name))
    variables = (os.environ.get(name, "") for name in (*SECRET_VARIABLES, *named))
    return [
        *keys(settings, os.environ),
        *(s.get_secret_value() for s in given if s),
        *filter(None, variables),
    ]


def _sounds_secret(name: str) -> bool:
    return any(word in name.upper() for word in ("TOKEN", "KEY", "SECRET", "PASS", "CREDENTIAL", "AUTH"))

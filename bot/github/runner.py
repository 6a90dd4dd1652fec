"""The Actions runner: the event that it passes in, and the files through which a step answers."""

import json
import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bot.errors import InputError
from bot.github.address import Address


def record_suffix(run_id: str) -> str:
    """Ends the name of a workflow run's records, by which those of a killed run are found."""
    return run_id and f"-run{run_id}"


@dataclass(frozen=True)
class Runner:
    environ: Mapping[str, str]

    @property
    def event_name(self) -> str:
        return self._variable("GITHUB_EVENT_NAME")

    @property
    def address(self) -> Address:
        return Address.of(self._variable("GITHUB_REPOSITORY"), self.environ)

    @property
    def run_id(self) -> str:
        """A re-run keeps it."""
        return self.environ.get("GITHUB_RUN_ID", "")

    @property
    def is_rerun(self) -> bool:
        return self.environ.get("GITHUB_RUN_ATTEMPT", "1") != "1"

    @property
    def run_url(self) -> str | None:
        return f"{self.address.url}/actions/runs/{self.run_id}" if self.run_id else None

    def payload(self) -> Any:
        path = self._variable("GITHUB_EVENT_PATH")
        try:
            return json.loads(Path(path).read_bytes())
        except (OSError, ValueError) as error:
            raise InputError(f"The event in GITHUB_EVENT_PATH cannot be read: {error}") from error

    def set_outputs(self, outputs: Mapping[str, object]) -> None:
        def entry(name: str, value: str) -> str:
            end = secrets.token_hex(16)
            return f"{name}<<{end}\n{value}\n{end}\n" if "\n" in value else f"{name}={value}\n"

        texts = {name: "" if value is None else str(value) for name, value in outputs.items()}
        self._append("GITHUB_OUTPUT", "".join(entry(name, text) for name, text in texts.items()))

    def summarise(self, markdown: str) -> None:
        self._append("GITHUB_STEP_SUMMARY", f"{markdown}\n")

    def _append(self, variable: str, text: str) -> None:
        if path := self.environ.get(variable):
            # A full disk must not change how the run ended.
            with suppress(OSError), Path(path).open("a", encoding="utf-8", errors="replace") as file:
                file.write(text)

    def _variable(self, name: str) -> str:
        if value := self.environ.get(name):
            return value
        raise InputError(
            f"{name} is not set. `action` runs in a workflow; in a checkout, use `greenpatch fix`."
        )

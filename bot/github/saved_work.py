"""Finds what an earlier run left: under its ref, in its workflow run's artifact, or on this machine."""

import io
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from bot.agent.digest import digest
from bot.agent.prompts import sections
from bot.errors import GitError, InputError, ServiceError
from bot.github.api import Refused
from bot.github.clone import Clone
from bot.github.downloads import download
from bot.github.marker import Marker
from bot.github.records import REFS
from bot.github.runner import record_suffix
from bot.github.shapes import Shape
from bot.run import record
from bot.run.outcome import Outcome
from bot.run.request import Request
from bot.run.resumption import resumed
from bot.text import ends
from bot.trajectory.events import Event, Started
from bot.trajectory.journal import last_written

MOST_ARTIFACTS, LARGEST_ARTIFACT, LARGEST_FILE = 20, 50_000_000, 200_000_000
MAX_ENDING, MAX_DIGEST = 1500, 6000
_FILES = (record.JOURNAL, record.TRAJECTORY, record.RESULT, record.PATCH, record.UNAPPLIED)


class _Artifact(Shape):
    id: int
    size_in_bytes: int
    expired: bool


class _Artifacts(Shape):
    artifacts: list[_Artifact]


@dataclass(frozen=True)
class Saved:
    events: list[Event]
    outcome: Outcome | None
    """None if the run was killed."""
    patch: bytes
    unapplied: bytes
    at: float

    @classmethod
    def read(cls, folder: Path, at: float | None = None) -> "Saved":
        events, outcome = record.load_events(folder), record.outcome_in(folder)
        patches = record.patch_in(folder), record.patch_in(folder, record.UNAPPLIED)
        return cls(events, outcome, *patches, at or last_written(folder / record.JOURNAL))

    @property
    def task(self) -> str | None:
        """None if the run ended before it had begun."""
        return next((event.task for event in self.events if isinstance(event, Started)), None)

    @property
    def progress(self) -> str:
        if self.outcome is None:
            return digest(self.events, MAX_DIGEST)
        return sections(self.outcome.progress, f"It ended with: {ends(self.outcome.message, MAX_ENDING)}")


class SavedWork:
    def __init__(self, clone: Clone) -> None:
        self._clone, self._hub = clone, clone.hub
        self._why_not = "It left neither a record nor an artifact."
        self._failure: ServiceError | None = None

    def resume(self, request: Request, note: Marker, rerun: str | None, task: str | None = None) -> Request:
        """From the latest work of `rerun`, which may have left none, or else that the marker leads to.

        If the marker's is missing, the person is told why. If it may only be out of reach, that is raised:
        a run that started afresh would take its place.
        """
        runs = dict.fromkeys(filter(None, [rerun, *note.unrecorded]))
        found = next(filter(None, (self._of_run(run, task) for run in runs)), None)
        if saved := found or (self.at_commit(note.record) if note.record else None):
            request = resumed(self._clone.repository, request, saved.progress, saved.patch, saved.unapplied)
        elif note.leads_to_work and self._failure:
            raise _in_doubt(self._failure)
        elif note.leads_to_work:
            lost = "The earlier run's work was not found, so this one started without its patch."
            return _noting(request, f"{lost} {self._why_not}")
        if self._failure and not (found and found.outcome):
            unread = "An earlier artifact could not be read, so any work that only it holds is missing."
            return _noting(request, f"{unread} {self._failure}")
        return request

    def _of_run(self, run_id: str, task: str | None = None) -> Saved | None:
        """The latest of a workflow run, which may have had several attempts and several tasks."""

        def fitting(records: Iterator[Saved | None]) -> list[Saved]:
            return [each for each in records if each and each.task is not None and task in (None, each.task)]

        names = f"*{record_suffix(run_id)}"
        whole = fitting(self._on_this_machine(names)) or fitting(self._in_artifacts(run_id))
        pushed = fitting(map(self.at_commit, self._clone.refs(f"{REFS}/{names}").values()))
        return max([*whole, *pushed], key=lambda saved: saved.at, default=None)

    def at_commit(self, commit: str) -> Saved | None:
        repository = self._clone.repository
        try:
            commit = self._clone.commit(commit)
        except GitError as error:
            if "not our ref" not in str(error):
                raise
            self._why_not = "Its record has been deleted."
            return None
        files = {name: content for name in _FILES if (content := repository.read(commit, name))}
        return self._read(files, float(repository.git.line("log", "-1", "--format=%ct", commit, "--")))

    def _on_this_machine(self, names: str) -> Iterator[Saved]:
        own = self._hub.session.record
        for folder in set(own.parent.glob(names)) - {own}:
            with suppress(InputError):
                yield Saved.read(folder)

    def _in_artifacts(self, run_id: str) -> Iterator[Saved | None]:
        """They are known by their content, since a step of the workflow's own may have named them."""
        api, path = self._hub.api, f"{self._hub.path}/actions"
        try:
            listed = api.get(f"{path}/runs/{run_id}/artifacts", _Artifacts, per_page=100).artifacts
            if any(artifact.expired for artifact in listed):
                self._why_not = "Its artifact has expired."
            kept = [each.id for each in listed if not each.expired and each.size_in_bytes <= LARGEST_ARTIFACT]
            for number in sorted(kept, reverse=True)[:MOST_ARTIFACTS]:
                url = api.location(f"{path}/artifacts/{number}/zip")
                if files := _unzipped(download(url, self._hub.session.deadline, LARGEST_ARTIFACT)):
                    yield self._read(files)
        except Refused as refusal:
            self._why_not = f"Its artifact could not be read, which takes `actions: read`. {refusal}"
        except ServiceError as failure:
            if self._hub.session.settings.record == "artifact":
                raise _in_doubt(failure) from failure
            self._failure = failure

    def _read(self, files: Mapping[str, bytes], at: float | None = None) -> Saved | None:
        with tempfile.TemporaryDirectory(dir=self._hub.session.scratch) as folder:
            for name, content in files.items():
                Path(folder, name).write_bytes(content)
            try:
                return Saved.read(Path(folder), at)
            except InputError as error:
                self._why_not = str(error).replace(f"{folder}/", "")
                return None


def _noting(request: Request, note: str) -> Request:
    return replace(request, notes=(*request.notes, note))


def _in_doubt(failure: ServiceError) -> ServiceError:
    return ServiceError(
        f"The earlier run's work may be in an artifact that could not be read. {failure}\n"
        "Ask again, or start afresh with `/greenpatch fix`."
    )


def _unzipped(archive: bytes) -> dict[str, bytes]:
    with suppress(zipfile.BadZipFile, zlib.error), zipfile.ZipFile(io.BytesIO(archive)) as files:
        wanted = (each for each in files.infolist() if each.filename in _FILES)
        return {each.filename: files.read(each) for each in wanted if each.file_size <= LARGEST_FILE}
    return {}

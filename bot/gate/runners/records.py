"""Reads the JSON lines that the probes append. The code under test can write there too."""

from collections.abc import Callable
from typing import Literal

from pydantic import BaseModel, ValidationError

from bot.gate.results import Case, Report, Status
from bot.gate.runners.runner import failure_line


class Record(BaseModel):
    status: Status | Literal["begin", "end"]
    id: str = ""
    name: str = ""
    file: str = ""
    failure: str = ""
    place: str = ""


def read_records(content: bytes, root: str, group_of: Callable[[str], str]) -> Report | None:
    cases: list[Case] = []
    unfinished = 0
    for line in content.replace(f"{root}/".encode(), b"").splitlines():
        try:
            record = Record.model_validate_json(line)
        except ValidationError:
            return Report(tuple(cases), crashed=True)
        if record.status == "begin" or record.status == "end":
            unfinished += 1 if record.status == "begin" else -1
        else:
            group, failure = group_of(record.id), failure_line(record.failure)
            cases.append(
                Case(record.id, record.status, group, record.name, record.file, failure, record.place)
            )
    return Report(tuple(cases), crashed=unfinished != 0) if content else None

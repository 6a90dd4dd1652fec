"""A file of tasks in SWE-bench's instance form."""

import json
import os
from collections import Counter
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from bot.errors import InputError

TestNames = Annotated[tuple[str, ...], BeforeValidator(lambda v: json.loads(v) if isinstance(v, str) else v)]
"""SWE-bench keeps these lists as JSON inside a string."""


class Task(BaseModel, frozen=True):
    instance_id: str = Field(pattern=r"^\w[\w.@+-]*$", max_length=200)
    repo: str
    base_commit: str = Field(pattern=r"^[0-9a-fA-F]{7,64}$")
    problem_statement: str = Field(min_length=1)
    test_patch: str
    fail_to_pass: TestNames = Field(alias="FAIL_TO_PASS", min_length=1)
    pass_to_pass: TestNames = Field((), alias="PASS_TO_PASS")
    setup: str | list[str] | None = None
    build: str | list[str] | None = None
    test: str | list[str] | None = None
    lint: str | list[str] | None = None

    @property
    def commands(self) -> dict[str, object]:
        return self.model_dump(include={"setup", "build", "test", "lint"}, exclude_none=True)

    @property
    def source(self) -> str:
        """A URL and an absolute path stand as they are. Anything else is `owner/name` on GitHub."""
        if "://" in self.repo or self.repo.startswith("/"):
            return self.repo
        return f"{os.environ.get('GITHUB_SERVER_URL') or 'https://github.com'}/{self.repo}.git"


def read_tasks(path: Path) -> list[Task]:
    """From JSON lines, or from one JSON list."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        whole = text.lstrip().startswith("[")
        rows = [json.dumps(row) for row in json.loads(text)] if whole else text.split("\n")
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read as JSON in UTF-8: {error}") from error
    tasks = []
    for number, row in enumerate(rows, 1):
        try:
            tasks += [Task.model_validate_json(row)] if row.strip() else []
        except ValidationError as error:
            problem = error.errors()[0]
            place = " ".join(
                [f"{'Task' if whole else 'Line'} {number} of {path}:", *map(str, problem["loc"])]
            )
            raise InputError(f"{place}: {problem['msg']}.") from None
    if not tasks:
        raise InputError(f"{path} holds no task.")
    name, times = Counter(task.instance_id for task in tasks).most_common(1)[0]
    if times > 1:
        raise InputError(f"{path} has {times} tasks called {name}.")
    return tasks

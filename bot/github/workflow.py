"""The workflow that starts the bot on every trigger."""

import json
import math
import re
from collections.abc import Collection, Iterator, Mapping
from importlib.resources import files

import jinja2
import yaml

from bot import __version__
from bot.errors import InputError
from bot.github.address import BRANCH_PREFIX
from bot.github.triggers import COMMAND
from bot.settings import Settings, hyphenated

ACTION = f"greenpatch/greenpatch@v{__version__}"
FOLDER = ".github/workflows"
PATH = f"{FOLDER}/greenpatch.yml"
SECRET = "GREENPATCH_API_KEY"
SPARE_MINUTES = 30
ALLOW_PULL_REQUESTS = (
    'In Settings > Actions > General, tick "Allow GitHub Actions to create and approve pull requests".'
)
_REFERENCE = re.compile(r"[\w.-]+(/[\w.-]+)+@[\w./+-]+|\./[\w./-]*", re.ASCII)


def render(action: str, settings: Settings, inputs: Collection[str], watched: Collection[str]) -> str:
    """`inputs` names the settings to pass on, and `watched` the workflows whose failures to repair."""
    if not _REFERENCE.fullmatch(action):
        raise InputError(f"`--action-ref` is OWNER/NAME@REF, such as {ACTION}, not {action!r}.")
    templates = jinja2.Environment(
        *("<%", "%>", "<{", "}>"),  # GitHub's expressions use the usual braces
        trim_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.filters["yaml"] = lambda value: json.dumps(value, ensure_ascii=False)
    templates.filters["literal"] = lambda text: "'" + text.replace("'", "''") + "'"
    return templates.from_string(files(__package__).joinpath("workflow.yml.jinja").read_text("utf-8")).render(
        action=action,
        pinned=is_pinned(action),
        secret=SECRET,
        command=COMMAND,
        prefix=BRANCH_PREFIX,
        label=settings.label,
        assignee=(settings.assignee or "").removeprefix("@"),
        minutes=math.ceil(settings.max_minutes) + SPARE_MINUTES,
        inputs={hyphenated(name): _as_input(getattr(settings, name)) for name in inputs},
        watched=[re.sub(r"[*?+\[\]!\\]", r"\\\g<0>", name) for name in watched],  # each is a pattern
    )


def is_pinned(action: str) -> bool:
    return bool(re.fullmatch(r".+@[0-9a-f]{40}|\./.*", action))


def is_workflow(path: str) -> bool:
    return path.rpartition("/")[0] == FOLDER and path.endswith((".yml", ".yaml"))


def ci_names(workflows: Mapping[str, bytes]) -> Iterator[str]:
    """The names of the workflows that run on a push or a pull request."""
    for path, content in workflows.items():
        try:
            workflow = yaml.load(content, yaml.BaseLoader)  # all text, so that `on` is not True
            events = workflow["on"]
            if {"push", "pull_request"} & {*([events] if isinstance(events, str) else events)}:
                yield str(workflow.get("name") or path)
        except (yaml.YAMLError, KeyError, TypeError, RecursionError):
            continue  # GitHub cannot run it either


def _as_input(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, tuple) else str(value)

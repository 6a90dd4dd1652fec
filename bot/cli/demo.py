"""`greenpatch demo`. A replay on a bundled project, which needs no key and no network."""

import json
import os
import sys
import tomllib
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from bot.cli.flags import add_settings
from bot.cli.local import Branch, Local
from bot.cli.wiring import conclude, open_session
from bot.report.pull_request import pull_request_body
from bot.run.pipeline import run
from bot.run.replay import recordings
from bot.trajectory.events import MAIN, Call, Noticed, Replied
from bot.workspace.git import Git
from bot.workspace.repository import BOT

NOTICE = "This is a replay: the model's turns are scripted. The tools, the sandbox and the gate are real."
ISSUE = 1
SHOWN = """The pull request that would open:
{rule}
# {title}

{body}
{rule}
See the run: greenpatch show {record}"""


def add_arguments(parser: ArgumentParser) -> None:
    add_settings(parser)


def execute(args: Namespace) -> int:
    story = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    # The project needs a Python, and ours is the one that is sure to be there.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    with open_session(args) as session:
        session.events(Noticed(NOTICE))
        local = Local.open(session, _project(session.scratch / "demo", story["files"]))
        request = local.request("fix", story["issue"])
        turns = [_reply(number, turn) for number, turn in enumerate(story["turns"])]
        delivery = Branch(local, request.task, f"issue-{ISSUE}")
        outcome = run(session, local.repository, request, delivery, recordings(turns))
        body = pull_request_body(outcome, session.events.history, closes=ISSUE, record_url=None)
        shown = SHOWN.format(rule="─" * 80, title=outcome.title, body=body, record=session.record)
        # The branch goes with the project's folder, so it is not named.
        return conclude(session, replace(outcome, branch=None), args, shown if outcome.publishable else None)


def _project(folder: Path, files: dict[str, str]) -> Path:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, encoding="utf-8")
    identity = {"user.name": BOT.name, "user.email": BOT.email}
    git = Git(folder, config=identity).using(GIT_DIR=folder / ".git", GIT_WORK_TREE=folder)
    for command in (["init"], ["add", "."], ["commit", "--message", "Parse durations"]):
        git(*command)
    return folder


def _reply(number: int, turn: dict[str, Any]) -> Replied:
    calls = turn.get("calls", {}).items()
    made = (Call(f"{name}-{number}", name, json.dumps(arguments)) for name, arguments in calls)
    return Replied(turn.get("context", MAIN), "replay", turn.get("text", ""), calls=tuple(made))

"""A project whose checks take milliseconds, and what a model would say about it."""

from dataclasses import dataclass
from pathlib import Path

from bot.github import marker
from tests.support.model_server import ModelServer, call, calls, say

BUGGY = "add() {\n  echo $(($1 - $2))\n}\n"
FIXED = "add() {\n  echo $(($1 + $2))\n}\n"
CONFIG = 'setup = "none"\nbuild = "none"\ntest = "sh check.sh"\nlint = "none"\nsecond_look = false\n'
FILES = {
    "calc.sh": BUGGY,
    "check.sh": 'for test in tests/*.sh; do sh "$test" || exit 1; done\n',
    "tests/test_zero.sh": '. ./calc.sh; [ "$(add 1 0)" = 1 ]\n',
    ".github/greenpatch.toml": CONFIG,
}
FIX = {"calc.sh": FIXED, "tests/test_sum.sh": '. ./calc.sh; [ "$(add 1 2)" = 3 ]\n'}
SUMMARY = "Make add() add\n\nIt subtracted its arguments."
BRANCH = "greenpatch/issue-1"


def writing(files):
    return calls(*(("write", {"path": path, "content": content}) for path, content in files.items()))


def changing(files, summary=SUMMARY):
    """The second summary is for when the gate asks a question."""
    return [writing(files), say(summary), say(summary)]


def answering(thread, text):
    return call("answer", thread=thread, text=text)


FIXING = changing(FIX)
UNPROVEN = changing({"calc.sh": FIXED})


@dataclass
class Run:
    code: int
    result: dict
    log: str
    model: ModelServer
    env: dict

    @property
    def ending(self):
        return self.result["outcome"]

    @property
    def message(self):
        return self.result["message"]

    @property
    def prompt(self):
        return self.model.requests[0].last_text

    @property
    def outputs(self):
        return dict(line.split("=", 1) for line in Path(self.env["GITHUB_OUTPUT"]).read_text().splitlines())

    @property
    def summary(self):
        return Path(self.env["GITHUB_STEP_SUMMARY"]).read_text()


def statuses(github, number):
    return [comment["body"] for comment in github.comments[number] if marker.leading(comment["body"])]


def status(github, number=1):
    return statuses(github, number)[-1]


def show(github, ref, path):
    return github.git("show", f"{ref}:{path}") + "\n"


def own_pull(github, act, script=FIXING):
    """Number 2, opened by the bot for issue 1."""
    run = act(github.label(github.open_issue()), script)
    assert run.result["pull_request"], run.message
    return 2

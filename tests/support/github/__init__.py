"""A stateful stand-in for GitHub on loopback, with real git, checked against GitHub's own descriptions.

with GitHub(tmp_path / "github") as github:
    event = github.label(github.open_issue())
    greenpatch("action", env=github.env(event) | model.env())
    assert github.pulls[2]["head"]["ref"] == "greenpatch/issue-1"
"""

from tests.support.github.rest import APP_BOT
from tests.support.github.server import APP_TOKEN, PERSONAL_TOKEN, TOKEN, GitHub
from tests.support.github.state import ACTIONS_BOT, REPOSITORY, Event
from tests.support.github.wire import FAULTS

__all__ = [
    "ACTIONS_BOT",
    "APP_BOT",
    "APP_TOKEN",
    "FAULTS",
    "PERSONAL_TOKEN",
    "REPOSITORY",
    "TOKEN",
    "Event",
    "GitHub",
]

"""The command in a comment, and the answers to those that need no model."""

import re
from difflib import get_close_matches
from typing import Literal

from bot.github import marker
from bot.github.visible import own_lines, visible

COMMAND = "/greenpatch"
Verb = Literal["work", "ask", "plan", "approve", "continue", "suggest", "stop", "help", "repair", "refactor"]
_NAMED: tuple[Verb, ...] = ("ask", "plan", "approve", "continue", "suggest", "stop", "help")
_VERBS: dict[str, Verb] = {verb: verb for verb in _NAMED} | {"resume": "continue"}
_VERBS |= dict.fromkeys(("cancel", "abort", "halt", "pause", "quit"), "stop")
_ABOUT_THE_BOT = ("h", "usage", "commands", "status", "progress", "version", "wait", "nevermind", "thanks")
_PUNCTUATION = "-`*_\"'.,:;!?"
ALIKE = 0.75
"""As `stpo` and `stop` are."""
_ADDRESSED = re.compile(
    rf"\s*{COMMAND}(?=[:,]|[.!?]*(?!\S))[\s:,.!]*(?P<rest>(?:please\b[\s,.!]*)?(?P<word>\S*)\s*(?P<more>.*))",
    re.IGNORECASE,
)

_AS_A_TASK = f"If this was meant as a task, begin it with `{COMMAND} fix`."
ANSWERS: dict[Verb, str] = {
    "stop": (
        "No run was started, but a comment cannot stop one either. To stop a run, follow the link "
        '"workflow run" in its status comment and choose "Cancel workflow". Its work is saved, and '
        f"`{COMMAND} continue` resumes it. {_AS_A_TASK}"
    ),
    "help": f"""No run was started. These are the commands:

- `{COMMAND}`, alone or with a task: fix the issue, or revise the pull request
- `{COMMAND} ask QUESTION`: answer, and change nothing
- `{COMMAND} plan`: post a plan
- `{COMMAND} approve`: carry out the plan, or allow the pending action
- `{COMMAND} continue ADVICE`: resume the run that stopped
- `{COMMAND} suggest TASK`: offer a change to a pull request, and push nothing
- `{COMMAND} merge`: merge the base into the pull request
- `{COMMAND} stop`: say how to cancel a run

{_AS_A_TASK}""",
}


def command(body: str) -> tuple[Verb, str] | None:
    """A line that starts with the command, outside code and quotations, and all the words around it."""
    if COMMAND not in body.lower() or body.lstrip().startswith(marker.OPENING):
        return None
    text = visible(body)
    lines = text.split("\n")
    for number, line in own_lines(text).items():
        if addressed := _ADDRESSED.match(line):
            verb = _verb(addressed["word"], alone=_is_blank(addressed["more"]))
            lines[number] = addressed["more" if verb else "rest"]
            return verb or "work", "\n".join(lines).strip()
    return None


def _verb(written: str, *, alone: bool) -> Verb | None:
    """None for the first word of a task. A misspelt verb is no task, and nor is a question about the bot."""
    word = written.strip(_PUNCTUATION).lower()
    if word in _VERBS:
        return _VERBS[word]
    puzzled = not word or get_close_matches(word, [*_VERBS, *_ABOUT_THE_BOT], cutoff=ALIKE)
    return "help" if written and alone and puzzled else None


def _is_blank(words: str) -> bool:
    return words.strip(f"{_PUNCTUATION} ").lower() in ("", "please")

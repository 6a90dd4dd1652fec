"""The command in a comment, and the answers to those that need no model."""

import re

from bot.github import marker
from bot.github.verbs import Verb, only_greets, verb_of
from bot.github.visible import own_lines, visible

COMMAND = "/greenpatch"
_ADDRESSED = re.compile(rf"\s*{COMMAND}(?=[:,;—]|[.!?]*(?!\S))[\s:,;—.!]*(?P<rest>.*)", re.IGNORECASE)
_PLEASE = re.compile(r"^\s*(?:please\b[\s,.!]*)?", re.IGNORECASE)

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
    lines, own = text.split("\n"), own_lines(text)
    for number, line in own.items():
        if addressed := _ADDRESSED.match(line):
            lines[number] = addressed["rest"]
            below = (n for n in own if n > number and _says_something(lines[n]))
            place = number if _PLEASE.sub("", lines[number]) else next(below, number)
            request = _PLEASE.sub("", lines[place])
            if verb := verb_of(request):
                lines[place] = re.sub(r"^\S*\s*", "", request)
            return verb or "work", "\n".join(lines).strip()
    return None


def _says_something(line: str) -> bool:
    return bool(re.search(r"\w", line)) and not only_greets(line)

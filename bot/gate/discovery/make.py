"""Make: its targets are the checks where no other rule finds tests, and its recipes inform the others."""

import re
from collections.abc import Iterator, Sequence

from bot.gate.commands import Command, Kind
from bot.gate.discovery.project import Project
from bot.gate.discovery.shell import expand, words_in

RULE = re.compile(r"^(\w[\w .-]*):(?![:=])(.*)((?:\n(?:\t.*|#.*|(?=\n)))*)", re.MULTILINE)
TARGETS: dict[Kind, tuple[str, ...]] = {"test": ("test", "tests", "check"), "lint": ("lint",)}


def makefile(project: Project) -> str:
    return project.first("GNUmakefile", "makefile") or "Makefile"


def recipes(project: Project, targets: Sequence[str]) -> list[str]:
    """The recipes of those targets, then of all that they depend on."""
    rules = _rules(project)
    reached = [target for target in targets if target in rules]
    for target in reached:
        reached += sorted(rules.keys() & set(rules[target][0].split()) - set(reached))
    return [rules[target][1] for target in reached]


def _rules(project: Project) -> dict[str, tuple[str, str]]:
    """Each target's prerequisites and recipe."""
    text = project.text(makefile(project)).replace("\\\n", " ")
    return {
        target: (needs.partition("#")[0], re.sub(r"\n\t[@+-]*", "\n", recipe))
        for targets, needs, recipe in RULE.findall(expand(text))
        for target in targets.split()
    }


def checks(project: Project) -> Iterator[Command]:
    rules = _rules(project)
    for kind, targets in TARGETS.items():
        if target := next(filter(rules.__contains__, targets), None):
            yield Command(kind, f"make {target}", makefile(project))


def programs(project: Project, commands: Sequence[Command]) -> set[str]:
    """The words of the commands, and of the recipes that they run."""
    words = words_in(" ".join(command.line for command in commands))
    return words | words_in(" ".join(recipes(project, sorted(words)))) if "make" in words else words

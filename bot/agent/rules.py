"""Rules that allow, deny or ask, by tool, command and path."""

import json
import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Literal

from bot.errors import InputError
from bot.models.messages import Json
from bot.settings import Settings

Decision = Literal["allow", "ask", "deny"]
DECISIONS: tuple[Decision, ...] = ("allow", "ask", "deny")
RULE = re.compile(r"(?P<tool>[\w.*-]+)\s*(?:\((?P<pattern>.+?)\))?(?:\s+#\s*(?P<reason>.*))?", re.DOTALL)
SHELL_SEPARATOR = re.compile(r"[;|\n`(){}]|(?<![<>])&(?!>)|\$(?=\()")
SHELL_PREFIX = re.compile(r"^(?:(?:\w+=\S*|if|then|elif|else|while|until|do|!|env|exec|command|time) )+")
SAME_TOOL = {"edit": "write"}
"""A rule that stopped only one way of changing a file would stop nothing."""


@dataclass(frozen=True)
class Action:
    tool: str
    kind: Literal["command", "path", "other"]
    subject: str

    @classmethod
    def of(cls, tool: str, arguments: Json, root: str) -> "Action":
        if tool == "bash":
            return cls(tool, "command", str(arguments.get("command", "")).strip())
        if tool in ("read", "write", "edit"):
            path = posixpath.normpath(posixpath.join(root, str(arguments.get("path", ""))))
            return cls(tool, "path", path.removeprefix(f"{root}/"))
        named = [str(arguments[key]) for key in ("name", "url") if key in arguments]
        rest = {key: value for key, value in arguments.items() if key not in ("name", "url")}
        details = [json.dumps(rest, sort_keys=True, ensure_ascii=False)] if rest else []
        return cls(tool, "other", " ".join([*named, *details]))

    def __str__(self) -> str:
        return f"{self.tool}({self.subject})"

    @property
    def parts(self) -> list[str]:
        """A shell line is as many actions as it has commands."""
        if self.kind != "command":
            return [self.subject]
        commands = (" ".join(part.split()) for part in SHELL_SEPARATOR.split(self.subject))
        return [SHELL_PREFIX.sub("", command) for command in commands if command] or [""]


@dataclass(frozen=True)
class Rule:
    decision: Decision
    tool: str
    pattern: str | None = None
    reason: str | None = None

    def covers(self, action: Action, part: str) -> bool:
        tool = action.tool.lower()
        if not fnmatchcase(SAME_TOOL.get(tool, tool), SAME_TOOL.get(self.tool, self.tool)):
            return False
        if self.pattern is None:
            return True
        if action.kind == "path":
            from pathspec import GitIgnoreSpec

            return GitIgnoreSpec.from_lines([self.pattern]).match_file(part)
        words = self.pattern.removesuffix(" *")
        return fnmatchcase(part, words) or fnmatchcase(part, f"{words} *")


def parse_rules(settings: Settings) -> list[Rule]:
    rules = []
    for decision in DECISIONS:
        for line in getattr(settings, decision):
            if not (found := RULE.fullmatch(line)):
                raise InputError(f"`{line}` in the `{decision}` setting is not `TOOL` or `TOOL(PATTERN)`.")
            pattern = found["pattern"] and " ".join(found["pattern"].split())
            rules.append(Rule(decision, found["tool"].lower(), pattern, found["reason"]))
    return rules


def ruling(rules: Sequence[Rule], action: Action) -> Rule | None:
    """The strictest rule over the action's parts, or None if it rests on a part that no rule covers."""

    def precedence(rule: Rule) -> tuple[bool, bool, bool]:
        return rule.decision == "deny", rule.pattern is not None, rule.decision == "ask"

    def strictness(rule: Rule | None) -> float:
        return DECISIONS.index(rule.decision) if rule else 0.5

    covering = ([rule for rule in rules if rule.covers(action, part)] for part in action.parts)
    whole = [rule for rule in rules if rule.decision != "allow" and rule.pattern]
    spanning = [rule for rule in whole if rule.covers(action, " ".join(action.subject.split()))]
    return max([*(max(found, key=precedence, default=None) for found in covering), *spanning], key=strictness)

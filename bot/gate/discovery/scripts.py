"""The scripts of a `package.json`: what each one comes down to, and what sort of work that is."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase

MAX_FOLLOWED = 100
REFERENCE = re.compile(r"(?:npm|pnpm|yarn|node --run)(?: run| run-script)?(?: -s| --silent)? ([\w:.-]+)")
RUN_ALL = re.compile(r"(?:npm-run-all2?|run-s|run-p) (.*)")
RUN_PREFIXED = re.compile(r"""pnpm run ['"]?/\^([\w:-]+)(?:\.\*)?/['"]?""")
LINT_NAME = re.compile(
    r"(?:.*[:_-])?(?:(?:es)?lint|check|type-?check|types?|tsc|typescript|format|fmt|prettier|style)(?:[:_-].*)?"
)
LINTER = re.compile(
    r"(?:eslint|xo|standard|prettier|biome|oxlint|oxfmt|jshint|tsd|tslint|knip|publint)\b|tsc .*--noEmit"
)
RUNNER = re.compile(r"\b(?:jest|vitest|mocha|ava|tape?|uvu|jasmine|karma|qunit|borp)\b(?![.-])|--test\b")
WRITES = re.compile(r"(?<!\S)(?:--fix|--write|--apply|--watch(?:All)?|-w)(?![\w=-])")
ONLINE = re.compile(r"\b(?:audit|aud|coveralls|codecov)\b")


@dataclass(frozen=True)
class Scripts:
    bodies: Mapping[str, str]

    def steps(self, name: str) -> list[str]:
        """What `npm run NAME` runs, one `&&` at a time. A body with more shell in it stays whole."""
        found = []
        for body in filter(None, (self.bodies.get(prefix + name) for prefix in ("pre", "", "post"))):
            steps = [step.strip() for step in body.split("&&")]
            unquoted = not any(step.count("'") % 2 or step.count('"') % 2 for step in steps)
            found += steps if unquoted and not re.search(r"[;|()]|\b(?:cd|export) ", body) else [body]
        return [single for step in found for single in self._one_by_one(step)]

    def _one_by_one(self, step: str) -> list[str]:
        """The scripts that a step runs by pattern, as `run-s lint:*` and `pnpm run /^test:/` do."""
        if match := RUN_ALL.fullmatch(step):
            patterns = [pattern.strip("'\"") for pattern in match[1].split()]
        elif match := RUN_PREFIXED.fullmatch(step):
            patterns = [f"{match[1]}*"]
        else:
            return [step]
        names = [name for pattern in patterns for name in self.bodies if fnmatchcase(name, pattern)]
        return [f"npm run {name}" for name in names] or [step]

    def called_by(self, step: str) -> str | None:
        match = REFERENCE.fullmatch(step)
        return match[1] if match and match[1] in self.bodies else None

    def leaves(self, step: str) -> set[str]:
        """The programs that a step runs in the end."""
        return set(self._leaves(step, set()))

    def _leaves(self, step: str, seen: set[str]) -> Iterator[str]:
        match = REFERENCE.match(step)
        name = match[1] if match and match[1] in self.bodies else None
        if not self.called_by(step):
            yield step
        if name and name not in seen and len(seen) < MAX_FOLLOWED:
            seen.add(name)
            for inner in self.steps(name):
                yield from self._leaves(inner, seen)

    def does(self, step: str, work: re.Pattern[str]) -> bool:
        return any(map(work.search, self.leaves(step)))

    def lints(self, step: str) -> bool:
        named = LINT_NAME.fullmatch(self.called_by(step) or "")
        return bool(named or all(map(LINTER.match, self.leaves(step)))) and not self.does(step, RUNNER)

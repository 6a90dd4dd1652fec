"""What tox would install and run, from any of the files that can configure it."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass

from bot.gate.discovery.project import Project, Table, items, table, texts
from bot.gate.discovery.shell import Call, calls_in, is_known

CONDITION = re.compile(r"([\w!{},.-]+): +(.*)")
CHECKING = re.compile(r"lint|style|typ|mypy|flake8|ruff|black|pep8|format|check|pre-commit")
"""The names of environments that check the code."""


@dataclass(frozen=True)
class Environment:
    source: str
    calls: tuple[Call, ...]
    deps: tuple[str, ...]
    """As arguments of `pip install`."""
    bundles: tuple[str, ...]
    """The names of extras and dependency groups."""


def default(project: Project) -> Environment:
    """The environment that `tox -e py` runs."""
    source, sections = _sections(project)
    return _environment(project, source, sections.get("", {}))


def checking(project: Project) -> list[Environment]:
    source, sections = _sections(project)
    return [_environment(project, source, sections[name]) for name in sections if CHECKING.search(name)]


def _sections(project: Project) -> tuple[str, dict[str, Table]]:
    for path in ("tox.ini", "setup.cfg"):
        ini = project.ini(path)
        if sections := {name.partition(":")[2]: ini[name] for name in ini if name.startswith("testenv")}:
            return path, sections
    path = project.first("tox.toml") or "pyproject.toml"
    root = project.toml(path) if path == "tox.toml" else table(project.toml(path), "tool", "tox")
    return path, {"": table(root, "env_run_base")} | {
        name: table(root, "env", name) for name in table(root, "env")
    }


def _environment(project: Project, source: str, section: Table) -> Environment:
    def lines(key: str) -> list[str]:
        return [_substitute(project, line) for line in _unconditional(section.get(key))]

    variables = {name: value for name, value in table(section, "set_env").items() if isinstance(value, str)}
    pairs = (line.partition("=") for line in lines("setenv") + lines("set_env"))
    variables |= {name.strip(): value.strip() for name, _, value in pairs}
    listed = [shlex.join(texts(words)) for words in items(section.get("commands"))]
    script = "\n".join([_substitute(project, line) for line in listed] or lines("commands"))
    # An extra counts under any condition, since the tests of its feature need it.
    extras = [line.rpartition(":")[2] for line in texts(section.get("extras"))]
    names = re.findall(r"[\w.-]+", " ".join(extras + lines("dependency_groups")))
    deps = [word for dep in lines("deps") if is_known(dep) for word in _arguments(dep)]
    return Environment(source, tuple(calls_in(script, source, variables)), tuple(deps), tuple(names))


def _arguments(dep: str) -> list[str]:
    option = re.fullmatch(r"(-[rce]|--[\w-]+)[ =]*(.*)", dep)
    return list(filter(None, option.groups())) if option else [dep]


def _unconditional(value: object) -> Iterator[str]:
    """The lines that hold in an environment without factors, such as `!pypy: coverage`."""
    for line in texts(value.replace("\\\n", " ") if isinstance(value, str) else value):
        match = CONDITION.fullmatch(line)
        if not match:
            yield re.sub(r"\s+#.*", "", line).removeprefix("- ")
        elif all(factor.startswith("!") for factor in re.split("[,-]", match[1])):
            yield match[2]


def _substitute(project: Project, line: str) -> str:
    installed = "src/" if project.matching(r"src/.*\.py") else ""
    for pattern, meaning in (
        (r"\{(?:toxinidir|tox_root)\}", "."),
        (r"\{/\}", "/"),
        (r"\{env_?python\}", "python"),
        (r"\{env_?bin_?dir\}/", ""),
        (r"\{env_?site_?packages_?dir\}/", installed),
        (r"\{(?:posargs|env:\w+):([^{}]*)\}", r"\1"),
        (r"\{posargs\}|(?<!\S)\[\](?!\S)", ""),
    ):
        line = re.sub(pattern, meaning, line)
    return line

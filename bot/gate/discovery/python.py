"""Python: the test runner and the linters, called as tox, Make, the scripts or CI call them."""

import re
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from bot.gate.commands import Command
from bot.gate.discovery import habits, tox
from bot.gate.discovery.installers import setup
from bot.gate.discovery.project import Project, table
from bot.gate.discovery.requirements import TOOLS, native_build, packaging
from bot.gate.discovery.shell import Call, is_known, join

__all__ = ["PROGRAMS", "checks", "setup"]

PROGRAMS = frozenset({"python", "python3", "py.test", "tox", "uv", "poetry", *TOOLS}) - {"coverage"}
"""`coverage` is too common a name for a script to say that a check is Python's."""
MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "pytest.ini", "requirements.txt")
OTHER_MANIFESTS = ("package.json", "go.mod", "Cargo.toml", "pom.xml", "build.gradle", "build.gradle.kts")
COLLECTED = r"(?:.*/)?test_[^/\n]*\.py|.*_test\.py"
UNCOLLECTED = r"tests?\.py|tests?/test[^/\n]*\.py"
RUNNERS = {"pytest": "pytest", "py.test": "pytest", "unittest": "unittest"}
LAUNCHER = re.compile(r"(?:.*/)?(?:python[\d.]*|coverage|uvx?|poetry|pdm|pipenv|pipx|hatch|time|exec|\$.*)")
NOT_A_RUN = {"install", "add", "sync", "--version", "--help", "--collect-only"}
NAMES_A_PACKAGE = {"--with", "--from", "--group", "--only-group", "--extra", "-e"}
REWRITES = {"--fix", "--fix-only", "--unsafe-fixes", "--install-types", "--non-interactive", "--exit-zero"}
CI_VARIABLES = re.compile(r".*COLOR.*|COVERAGE_\w+|TOX\w*|UV_\w+|PIP_\w+|PATH|HOME|PYTEST_ADDOPTS")


@dataclass(frozen=True)
class Linter:
    words: tuple[str, ...]
    config: tuple[str, ...] = ()
    """Its own configuration files."""
    check_flag: str | None = None
    """What keeps a formatter from writing."""


LINTERS = (
    Linter(("ruff", "check"), ("ruff.toml", ".ruff.toml")),
    Linter(("ruff", "format"), check_flag="--check"),
    Linter(("flake8",), (".flake8",)),
    Linter(("black",), check_flag="--check"),
    Linter(("isort",), (".isort.cfg",), check_flag="--check"),
    Linter(("pylint",)),
    Linter(("mypy",), ("mypy.ini", ".mypy.ini")),
    Linter(("ty", "check")),
)


def checks(project: Project) -> Iterator[Command]:
    if project.first(*OTHER_MANIFESTS) and not project.first(*MANIFESTS):
        return
    if build := native_build(project):
        yield build
    if test := _test(project):
        yield test
    seen = [*(call for env in tox.checking(project) for call in env.calls), *tox.default(project).calls]
    seen += habits.calls(project)
    yield from filter(None, (_lint(project, linter, seen) for linter in LINTERS))


def _test(project: Project) -> Command | None:
    environment = tox.default(project)
    if found := _runner(environment.calls):
        return found
    if environment.calls and project.matching(f"{COLLECTED}|{UNCOLLECTED}|.*runtests\\.py"):
        return Command("test", "tox -e py --develop", environment.source)
    return _runner(habits.calls(project)) or _usual_test(project)


def _runner(calls: Iterable[Call]) -> Command | None:
    for call in _runs_of(RUNNERS, calls):
        words = ["python", "-m", RUNNERS[call.words[0]], *_known(call.words[1:])]
        return Command("test", " ".join([*_variables(call), join(words)]), call.source)
    return None


def _usual_test(project: Project) -> Command | None:
    manifest = project.first(*MANIFESTS)
    if project.has("manage.py") and not any("pytest" in project.text(path) for path in MANIFESTS):
        return Command("test", "python manage.py test", "manage.py")
    collected = project.matching(COLLECTED)
    named = [] if collected else project.matching(UNCOLLECTED)
    if not collected and not named:
        return None
    uninstalled = project.matching(r"src/.*\.py") and not packaging(project)
    prefix = "PYTHONPATH=src:$PYTHONPATH " if uninstalled else ""
    source = manifest or (collected + named)[0]
    return Command("test", prefix + shlex.join(["python", "-m", "pytest", *named]), source)


def _lint(project: Project, linter: Linter, seen: list[Call]) -> Command | None:
    size = len(linter.words)
    runs = (call for call in _runs_of(linter.words[:1], seen) if call.words[:size] == linter.words)
    if call := next(runs, None):
        source, arguments = call.source, [word for word in call.words[size:] if word not in REWRITES]
    elif found := _endorsement(project, linter):
        source, arguments = found, []
    else:
        return None
    if not all(map(is_known, arguments)):
        arguments = []
    if linter.check_flag and not {"--check", "--check-only", "-c"} & set(arguments):
        arguments.insert(0, linter.check_flag)
    if all(word.startswith("-") for word in arguments) and not _names_its_files(project, linter):
        arguments.append(".")
    return Command("lint", join([*linter.words, *arguments]), source)


def _endorsement(project: Project, linter: Linter) -> str | None:
    """The guide that asks for a linter or, where there is no CI to go by, the file that configures it."""
    advised = _runs_of(linter.words[:1], habits.advice(project))
    if call := next((call for call in advised if call.words[: len(linter.words)] == linter.words), None):
        return call.source
    if habits.has_ci(project):
        return None
    keys = ("ruff", "format") if linter.words == ("ruff", "format") else linter.words[:1]
    in_pyproject = table(project.toml("pyproject.toml"), "tool", *keys)
    return "pyproject.toml" if in_pyproject else project.first(*linter.config)


def _names_its_files(project: Project, linter: Linter) -> bool:
    if linter.words != ("mypy",):
        return False
    tables = [table(project.toml("pyproject.toml"), "tool", "mypy")]
    tables += [table(project.ini(path), "mypy") for path in (*linter.config, "setup.cfg")]
    return any(settings.keys() & {"files", "packages", "modules"} for settings in tables)


def _runs_of(programs: Iterable[str], calls: Iterable[Call]) -> Iterator[Call]:
    """The calls that run one of the programs, without what launches it, such as `uv run`."""
    for call in calls:
        if NOT_A_RUN & set(call.words):
            continue
        reach = len(call.words) if LAUNCHER.fullmatch(call.words[0]) else 1
        for index, (before, word) in enumerate(pairwise(("", *call.words[:reach]))):
            name = word.rpartition("/")[2]
            if name in programs and before not in NAMES_A_PACKAGE:
                yield replace(call, words=(name, *call.words[index + 1 :]))
                break


def _known(arguments: tuple[str, ...]) -> Iterator[str]:
    """Without the words that only tox or CI can fill in, and without the options that those belong to."""
    for word, following in pairwise((*arguments, "")):
        takes_unknown = re.fullmatch(r"--[\w-]+|-[kmnpcoW]", word) and not is_known(following)
        if word and is_known(word) and not takes_unknown:
            yield word


def _variables(call: Call) -> Iterator[str]:
    for name, value in call.env.items():
        if (
            re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII)
            and is_known(value)
            and not CI_VARIABLES.fullmatch(name)
        ):
            # The gate's reporter is on PYTHONPATH, so a command may only add to it.
            yield f"{name}={shlex.quote(value)}" + (":$PYTHONPATH" if name == "PYTHONPATH" else "")

"""The named sets of requirements that a Python project declares, and which of them its checks need."""

import ast
import re
import warnings
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

from bot.gate.commands import Command
from bot.gate.discovery import habits, tox
from bot.gate.discovery.project import Project, table, texts
from bot.gate.discovery.shell import Call, words_in

TOOLS = ("pytest", "coverage", "ruff", "flake8", "black", "isort", "pylint", "mypy", "ty")
"""Programs that are installed beside the project, from the package of the same name."""
SELF_CONTAINED = ("ruff", "black", "isort")
"""Tools that need no plugins, stubs or other packages beside them."""
FILES = r"(?:tests?/)?[\w.-]*requirements[\w.-]*\.txt|requirements/[\w.-]+\.txt"
FOR_TESTS = {"test", "tests", "testing"}
FOR_DEVELOPMENT = {"dev", "devel", "develop", "development"}
PLAIN_REQUIREMENT = re.compile(r"[A-Za-z][\w-]*(?:[=<>~][\w.,=<>]+)?")
EXTRAS = re.compile(r"(?:\.\[|--extras?[ =]| -E )([\w,-]+)")
NATIVE_BACKENDS = ("maturin", "mesonpy", "scikit_build_core")


@dataclass(frozen=True)
class Bundle:
    form: Literal["extra", "group", "file", "list"]
    name: str
    source: str
    requirements: tuple[str, ...]

    def declares(self, package: str) -> bool:
        return any(re.match(rf"{package}(?![\w.-])", line, re.IGNORECASE) for line in self.requirements)


def needed(project: Project, tools: Collection[str]) -> list[Bundle]:
    """Those that tox or CI names or that are meant for tests, and the smallest that declares each tool."""
    declared = _bundles(project)
    named = {"", *FOR_TESTS, *tox.default(project).bundles, *_extras_in_ci(project, declared)}
    chosen = [bundle for bundle in declared if bundle.name in named]
    if not any(bundle.name in FOR_TESTS or (bundle.name and bundle.declares("pytest")) for bundle in chosen):
        chosen += [bundle for bundle in declared if bundle.name in FOR_DEVELOPMENT - named]
    for tool in sorted(tools, key=lambda tool: tool in SELF_CONTAINED):
        offers = [bundle for bundle in declared if bundle.declares(tool)]
        if offers and not any(bundle in chosen for bundle in offers):
            smallest = min(offers, key=lambda bundle: (bundle.name == "ci", len(bundle.requirements)))
            chosen.append(_only(tools, smallest) if tool in SELF_CONTAINED else smallest)
    return chosen


def _only(tools: Collection[str], bundle: Bundle) -> Bundle:
    """Just the tools, resolved together at the file's pins: the rest of a file can break the tests."""
    lines = [line for line in bundle.requirements if not line.startswith("#")]
    # pip refuses extras and editable installs as constraints.
    if bundle.form == "file" and all(map(PLAIN_REQUIREMENT.fullmatch, lines)):
        return Bundle(
            "list", bundle.name, bundle.source, ("-c", bundle.source, *filter(bundle.declares, tools))
        )
    return bundle


def _extras_in_ci(project: Project, declared: list[Bundle]) -> set[str]:
    """Tests of an optional feature are skipped, or fail, without its extra."""
    lines = "\n".join(" ".join(call.words) for call in _installs(project))
    extras = {bundle.name for bundle in declared if bundle.form == "extra"}
    if "--all-extras" not in lines:
        extras &= words_in(" ".join(EXTRAS.findall(lines)))
    return {name for name in extras if not habits.NOT_CHECKS.search(name)}


def _installs(project: Project) -> list[Call]:
    return [call for call in habits.calls(project) if {"install", "sync"} & set(call.words)]


def _bundles(project: Project) -> list[Bundle]:
    pyproject = project.toml("pyproject.toml")
    extras = {
        "pyproject.toml": table(pyproject, "project", "optional-dependencies")
        | table(pyproject, "tool", "poetry", "extras"),
        "setup.cfg": table(project.ini("setup.cfg"), "options.extras_require"),
    }
    found = [
        Bundle("extra", name, path, tuple(texts(lines)))
        for path, declared in extras.items()
        for name, lines in declared.items()
    ]
    poetry = table(pyproject, "tool", "poetry", "group")
    groups = {name: list(table(group, "dependencies")) for name, group in poetry.items()}
    for name, lines in (table(pyproject, "dependency-groups") | groups).items():
        found.append(Bundle("group", name, "pyproject.toml", tuple(texts(lines))))
    in_ci = [word for call in _installs(project) for word in call.words if word.endswith(".txt")]
    for path in dict.fromkeys([*project.matching(FILES), *filter(project.has, in_ci)]):
        folder, _, file = path.rpartition("/")
        name = re.sub(r"requirements|\.txt$", "", file).strip("_.-") or folder.removesuffix("requirements")
        found.append(Bundle("file", name, path, tuple(texts(project.text(path)))))
    return [*_in_tox(project), *found, *_in_setup_py(project.text("setup.py")), *_in_ci(project)]


def _in_tox(project: Project) -> Iterator[Bundle]:
    for name, environments in {"test": [tox.default(project)], "lint": tox.checking(project)}.items():
        yield from (Bundle("list", name, found.source, found.deps) for found in environments if found.deps)


def _in_ci(project: Project) -> Iterator[Bundle]:
    """Packages that CI installs by name beside pytest, which some projects declare nowhere else."""
    for call in _installs(project):
        if {"pip", "install", "pytest"} <= set(call.words):
            names = call.words[call.words.index("install") + 1 :]
            yield Bundle("list", "ci", call.source, tuple(filter(PLAIN_REQUIREMENT.fullmatch, names)))


def _in_setup_py(source: str) -> Iterator[Bundle]:
    """Read, never run: literal arguments, and variables that are assigned literals."""
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return
    assignments = (node for node in nodes if isinstance(node, ast.Assign))
    variables = {
        name.id: node.value for node in assignments for name in node.targets if isinstance(name, ast.Name)
    }

    def resolved(node: ast.expr) -> ast.expr:
        return variables.get(node.id, node) if isinstance(node, ast.Name) else node

    def strings(node: ast.expr) -> tuple[str, ...]:
        listed = getattr(resolved(node), "elts", [])
        return tuple(texts([item.value for item in listed if isinstance(item, ast.Constant)]))

    arguments = {node.arg: resolved(node.value) for node in nodes if isinstance(node, ast.keyword)}
    if isinstance(extras := arguments.get("extras_require"), ast.Dict):
        for key, value in zip(extras.keys, extras.values, strict=True):
            if isinstance(key, ast.Constant):
                yield Bundle("extra", str(key.value), "setup.py", strings(value))
    if "tests_require" in arguments:
        yield Bundle("list", "test", "setup.py", strings(arguments["tests_require"]))


def build_requirements(project: Project) -> list[str]:
    declared = table(project.toml("pyproject.toml"), "build-system").get("requires")
    return texts(declared) or ["setuptools", "wheel"]


def native_build(project: Project) -> Command | None:
    """An editable install does not follow edits to compiled code, so each tree is installed again."""
    backend = str(table(project.toml("pyproject.toml"), "build-system").get("build-backend"))
    # Without `--use-pep517`, an older pip calls `setup.py develop`, which needs a network.
    install = "uv pip install" if project.has("uv.lock") else "python -m pip install --use-pep517"
    line = f"{install} --no-deps --no-build-isolation -e ."
    if backend.startswith(NATIVE_BACKENDS):
        return Command("build", line, "pyproject.toml")
    return Command("build", line, "setup.py") if "ext_modules" in project.text("setup.py") else None


def packaging(project: Project) -> str | None:
    """The file that makes the project installable. A `pyproject.toml` may only list dependencies."""
    pyproject = project.toml("pyproject.toml")
    if "build-system" in pyproject or ("project" in pyproject and project.matching(r"src/.*\.py")):
        return "pyproject.toml"
    return project.first("setup.py")

"""Python's set-up: one environment at `~/.venv`, filled by uv, Poetry or pip. The sandbox has it on PATH."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import pairwise

from bot.gate.commands import Command
from bot.gate.discovery import make
from bot.gate.discovery.project import Project, table, texts
from bot.gate.discovery.requirements import TOOLS, Bundle, build_requirements, native_build, needed, packaging

NEW_ENVIRONMENT = "python3 -m venv ~/.venv"
PIP = "python -m pip install"
PLUGINS = {
    "--cov": "pytest-cov",
    "-n": "pytest-xdist",
    "--numprocesses": "pytest-xdist",
    "--timeout": "pytest-timeout",
}
"""The package that a pytest option comes from."""
_HASH = re.compile(r"(?m)^[^#\n]*--hash[= ]")
_INCLUDE = re.compile(r"(?m)^(?:-r|--requirement)[ =]*(\S+)")


def install_tool(name: str, source: str) -> Command:
    """Apart from the project's environment, whose versions it must not move, and only if it is missing."""
    folder = f"~/.local/tools/{name}"
    install = f"python3 -m venv {folder} && {folder}/bin/pip install {name}"
    link = f"mkdir -p ~/.local/bin && ln -s {folder}/bin/{name} ~/.local/bin/"
    return Command("setup", f"{name} --version || ({install} && {link})", source)


def setup(project: Project, checks: Sequence[Command]) -> Iterator[Command]:
    words = make.programs(project, checks)
    tools = [tool for tool in TOOLS if tool in words]
    chosen = needed(project, tools)
    plugins = [name for option, name in PLUGINS.items() if {"pytest", option} <= words]
    loose = [name for name in tools + plugins if not any(bundle.declares(name) for bundle in chosen)]
    loose += build_requirements(project) if native_build(project) else []
    poetry = table(project.toml("pyproject.toml"), "tool", "poetry")
    if project.has("uv.lock") or ("uv" in words and project.has("pyproject.toml")):
        yield from _uv(project, chosen, loose)
    elif project.has("poetry.lock") or poetry.keys() & {"dependencies", "group"}:
        yield from _poetry(project, chosen, loose)
    elif installs := list(_pip(project, chosen)):
        yield Command("setup", NEW_ENVIRONMENT, installs[-1].source)
        yield from installs
        yield from _install(project, PIP, loose, installs[-1].source)
    else:
        yield from _bare(project, checks, tools, loose)
    for check in checks:
        if re.fullmatch(r"tox(?: [\w=,. -]*)?", check.line):
            yield install_tool("tox", check.source)
            yield Command("setup", f"{check.line.partition(' -- ')[0]} --notest", check.source)


def _install(project: Project, installer: str, arguments: Sequence[str], source: str) -> Iterator[Command]:
    """A file with hashes is a lock, so it is installed alone and as it stands. Resolving may fail it."""
    rest = list(arguments)
    for option, path in pairwise(arguments):
        if option in ("-r", "--requirement") and _has_hashes(project, path):
            yield Command("setup", f"{installer} --no-deps -r {shlex.quote(path)}", source)
            del rest[rest.index(path) - 1 : rest.index(path) + 1]
    if rest:
        yield Command("setup", f"{installer} {shlex.join(rest)}", source)


def _has_hashes(project: Project, path: str) -> bool:
    """One hash, in the file or in one that it includes, makes pip demand them for every package."""
    paths = [posixpath.normpath(path)]
    for current in paths:
        folder = posixpath.dirname(current)
        included = (
            posixpath.normpath(posixpath.join(folder, name))
            for name in _INCLUDE.findall(project.text(current))
        )
        paths += [other for other in included if other not in paths]
    return any(_HASH.search(project.text(each)) for each in paths)


def _options(chosen: list[Bundle], **flags: str) -> list[str]:
    return [f"{flags[bundle.form]}={bundle.name}" for bundle in chosen if bundle.form in flags]


def _uv(project: Project, chosen: list[Bundle], loose: list[str]) -> Iterator[Command]:
    source = project.first("uv.lock") or "pyproject.toml"
    options = ["--frozen"] if source == "uv.lock" else []
    if table(project.toml("pyproject.toml"), "tool", "uv", "workspace"):
        options.append("--all-packages")
    sync = shlex.join(["uv", "sync", *options, *_options(chosen, extra="--extra", group="--group")])
    yield install_tool("uv", source)
    yield Command("setup", f'{sync} && ln -s "$PWD/.venv" ~/.venv', source)
    yield from _install(project, "uv pip install", loose + _unlocked(chosen), source)


def _poetry(project: Project, chosen: list[Bundle], loose: list[str]) -> Iterator[Command]:
    source = project.first("poetry.lock") or "pyproject.toml"
    install = shlex.join(
        ["poetry", "install", "--compile", *_options(chosen, extra="--extras", group="--with")]
    )
    yield install_tool("poetry", source)
    yield Command("setup", f'{install} && ln -s "$(poetry env info --path)" ~/.venv', source)
    yield from _install(project, PIP, loose + _unlocked(chosen), source)


def _unlocked(chosen: list[Bundle]) -> list[str]:
    """What a lock file cannot hold. A plain `requirements.txt` beside it is only an export."""
    files = [word for each in chosen if each.form == "file" and each.name for word in ("-r", each.source)]
    return files + [word for bundle in chosen if bundle.form == "list" for word in bundle.requirements]


def _pip(project: Project, chosen: list[Bundle]) -> Iterator[Command]:
    """One command a file, since pinned hashes forbid anything else in the same command."""
    listed = [word for bundle in chosen if bundle.form == "list" for word in bundle.requirements]
    for bundle in chosen:
        if bundle.form == "file" and not any(word.endswith(bundle.source) for word in listed):
            yield from _install(project, PIP, ["-r", bundle.source], bundle.source)
    if groups := _options(chosen, group="--group"):
        yield from _install(project, f"{PIP} 'pip>=25.1' && {PIP}", groups, "pyproject.toml")
    package = packaging(project)
    for bundle in chosen:
        if bundle.form == "list" or (bundle.form == "extra" and not package):
            yield from _install(project, PIP, bundle.requirements, bundle.source)
    if package:
        extras = ",".join(bundle.name for bundle in chosen if bundle.form == "extra")
        yield from _install(project, PIP, ["-e", f".[{extras}]" if extras else "."], package)
    else:
        dependencies = table(project.toml("pyproject.toml"), "project").get("dependencies")
        yield from _install(project, PIP, texts(dependencies), "pyproject.toml")


def _bare(
    project: Project, checks: Sequence[Command], tools: list[str], loose: list[str]
) -> Iterator[Command]:
    """Nothing is declared, so the machine's own tools will do, and a user's commands get no set-up."""
    discovered = [check for check in checks if project.has(check.source)]
    if make.programs(project, discovered) & set(tools):
        probes = [f"python -m {tool} --version" for tool in tools]
        install = f"{NEW_ENVIRONMENT} && ~/.venv/bin/pip install {shlex.join(loose)}"
        present = " && ".join(probes) + " || " if loose == tools else ""
        yield Command("setup", f"{present}({install})", discovered[0].source)

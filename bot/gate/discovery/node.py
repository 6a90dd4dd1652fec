"""JavaScript and TypeScript: the scripts of `package.json`, run by the manager that the project uses."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bot.gate.commands import Command
from bot.gate.discovery import habits
from bot.gate.discovery.project import Project, table
from bot.gate.discovery.scripts import LINT_NAME, ONLINE, RUNNER, WRITES, Scripts

PROGRAMS = frozenset({"node", "npm", "npx", "pnpm", "yarn", "corepack", "node_modules"})
MANIFEST = "package.json"
LOCKS = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "package-lock.json": "npm",
    "npm-shrinkwrap.json": "npm",
}
PNPM_FOR_LOCK = {"5": "7", "6": "8"}
INSTALL = "npm install --global --prefix ~/.local"
UNPIN_PNPM = "mkdir -p ~/.config/pnpm && echo manage-package-manager-versions=false >> ~/.config/pnpm/rc"
TEST_NAMES = ("test", "test:unit", "test:run", "test:ci", "unit", "tests")
TEST_FILES = r"(?:.*/)?[^/\n]*\.test\.[cm]?js|test/[^/\n]*\.[cm]?js"
DEPENDENCIES = ("dependencies", "devDependencies", "optionalDependencies", "workspaces")


@dataclass(frozen=True)
class Manager:
    name: str
    lock: str | None
    pinned: bool
    """Whether `packageManager` names its version, for corepack to fetch."""
    berry: bool
    """Yarn 2 or later, which may have no `node_modules`."""

    def run(self, script: str) -> str:
        return f"{self.name} test" if script == "test" else shlex.join([self.name, "run", script])

    def execute(self, step: str) -> str:
        """A piece of a script, with the packages' programs on PATH."""
        return f"{'yarn exec' if self.berry else 'npx -c'} {shlex.quote(step)}"


def _manager(project: Project) -> Manager:
    pin = re.match(r"(npm|pnpm|yarn)@(\d+)", str(project.json(MANIFEST).get("packageManager")))
    lock = project.first(*(path for path, name in LOCKS.items() if not pin or name == pin[1]))
    name = pin[1] if pin else LOCKS.get(lock or "", "npm")
    berry = name == "yarn" and (pin[2] != "1" if pin else project.has(".yarnrc.yml"))
    return Manager(name, lock, bool(pin), berry)


def setup(project: Project, checks: Sequence[Command]) -> Iterator[Command]:
    manager = _manager(project)
    source = manager.lock or MANIFEST
    if manager.name != "npm":
        yield from (Command("setup", line, source) for line in _get(project, manager))
    if manager.name != "npm" or any(project.json(MANIFEST).get(key) for key in DEPENDENCIES):
        yield Command("setup", _install(manager), source)


def _get(project: Project, manager: Manager) -> Iterator[str]:
    """The pinned version if it starts on this machine's Node, else one that reads the same lock file."""
    if not manager.pinned:
        yield f"{INSTALL} {_package(project, manager)}"
        return
    enable = f"mkdir -p ~/.local/bin && corepack enable --install-directory ~/.local/bin {manager.name}"
    yield f"(corepack --version || {INSTALL} corepack) && {enable}"
    if manager.name == "pnpm":  # another Yarn would rewrite the lock file
        yield f"pnpm --version || ({INSTALL} --force {_package(project, manager)} && {UNPIN_PNPM})"


def _package(project: Project, manager: Manager) -> str:
    if manager.name == "yarn":
        return "yarn@1"
    version = re.match(r"lockfileVersion: '?(\d+)", project.text("pnpm-lock.yaml"))
    return f"pnpm@{PNPM_FOR_LOCK.get(version[1] if version else '', '10')}"


def _install(manager: Manager) -> str:
    if manager.name == "npm":
        return "npm ci" if manager.lock else "npm install --no-package-lock"
    frozen = " --immutable" if manager.berry else " --frozen-lockfile"
    # Yarn 1 alone refuses a package that asks for another version of Node, even one that no check loads.
    lenient = " --ignore-engines" if manager.name == "yarn" and not manager.berry else ""
    return f"{manager.name} install{frozen if manager.lock else ''}{lenient}"


def checks(project: Project) -> Iterator[Command]:
    if not project.has(MANIFEST):
        return
    bodies = table(project.json(MANIFEST), "scripts")
    scripts = Scripts({name: body for name, body in bodies.items() if isinstance(body, str)})
    manager = _manager(project)
    if _needs_build(project, scripts):
        yield Command("build", manager.run("build"), MANIFEST)
    name = _test_script(scripts)
    steps = scripts.steps(name) if name else []
    linting = [step for step in steps if scripts.lints(step)]
    testing = [step for step in steps if step not in linting and not _is_online(scripts, step)]
    if name and testing:
        apart = " && ".join(_line(manager, scripts, step) for step in testing)
        yield Command("test", manager.run(name) if testing == steps else apart, MANIFEST)
    elif not project.json(MANIFEST).get("devDependencies") and project.matching(TEST_FILES):
        yield Command("test", "node --test", MANIFEST)
    covered: set[str] = set()
    for step in sorted(
        [*linting, *_lint_scripts(project, scripts)], key=lambda step: -len(scripts.leaves(step))
    ):
        if not scripts.leaves(step) <= covered and not scripts.does(step, WRITES):
            covered |= scripts.leaves(step)
            yield Command("lint", _line(manager, scripts, step), MANIFEST)


def _line(manager: Manager, scripts: Scripts, step: str) -> str:
    name = scripts.called_by(step)
    return manager.run(name) if name else manager.execute(step)


def _is_online(scripts: Scripts, step: str) -> bool:
    return scripts.does(step, ONLINE) and not scripts.does(step, RUNNER)


def _test_script(scripts: Scripts) -> str | None:
    """The first that is not npm's placeholder, and neither watches nor only lints."""
    for name in TEST_NAMES:
        body = scripts.bodies.get(name, "")
        unusable = "no test specified" in body or "--watch" in body.split()
        if body and not unusable and not all(map(scripts.lints, scripts.steps(name))):
            return name
    return None


def _is_run(project: Project, name: str) -> bool:
    return any(habits.user_of(project, manager, name) for manager in ("npm", "pnpm", "yarn"))


def _lint_scripts(project: Project, scripts: Scripts) -> list[str]:
    """Those that the project is seen to run, or all where there is no CI to go by."""
    names = [name for name in scripts.bodies if LINT_NAME.fullmatch(name) and "fix" not in name][:50]
    if habits.has_ci(project):
        used = {name for name in names if _is_run(project, name)}
        names = [name for name in names if name in used or name.removesuffix(":check") in used]
    steps = [step for step in (f"npm run {name}" for name in names) if scripts.called_by(step)]
    return [step for step in steps if scripts.lints(step) and not _is_online(scripts, step)]


def _needs_build(project: Project, scripts: Scripts) -> bool:
    """Whether the package's entry point is generated: a test that imports it must not find a stale one."""
    manifest = project.json(MANIFEST)
    entries = re.findall(
        r"[\w./-]+\.[cm]?js\b", str([manifest.get(key) for key in ("main", "exports", "bin")])
    )
    generated = any(not project.has(entry.removeprefix("./")) for entry in entries)
    return "build" in scripts.bodies and generated and not scripts.does("npm run build", WRITES)

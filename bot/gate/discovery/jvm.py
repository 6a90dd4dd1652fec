"""Maven and Gradle. Both fetch plugins and test engines only as they run them, so set-up runs the checks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from bot.gate.commands import Command
from bot.gate.discovery.project import Project

PROGRAMS = frozenset({"mvn", "mvnw", "gradle", "gradlew"})


@dataclass(frozen=True)
class Builder:
    manifests: tuple[str, ...]
    program: str
    wrapper: str
    options: str
    compile: str
    test: str
    linters: Mapping[str, str]
    """The goal that checks, by the plugin that offers it."""

    def line(self, project: Project, *goals: str) -> str:
        program = f"./{self.wrapper}" if project.has(self.wrapper) else self.program
        return " ".join([program, self.options, *goals])

    def lint_goals(self, build_file: str) -> list[str]:
        return [goal for plugin, goal in self.linters.items() if plugin in build_file]


BUILDERS = (
    Builder(
        manifests=("pom.xml",),
        program="mvn",
        wrapper="mvnw",
        options="--batch-mode",
        compile="test-compile",
        test="test --fail-at-end",
        linters={"spotless-maven-plugin": "spotless:check", "maven-checkstyle-plugin": "checkstyle:check"},
    ),
    Builder(
        manifests=("build.gradle.kts", "build.gradle", "settings.gradle.kts", "settings.gradle"),
        program="gradle",
        wrapper="gradlew",
        options="--no-daemon",
        compile="testClasses",
        test="cleanTest test --continue --no-build-cache",
        linters={"spotless": "spotlessCheck", "checkstyle": "checkstyleMain", "ktlint": "ktlintCheck"},
    ),
)


def _builder(project: Project) -> Iterator[tuple[Builder, str]]:
    """At most one: a project that has both builds the same code twice."""
    for builder in BUILDERS:
        if manifest := project.first(*builder.manifests):
            yield builder, manifest
            return


def checks(project: Project) -> Iterator[Command]:
    for builder, manifest in _builder(project):
        yield Command("test", builder.line(project, "--offline", builder.test), manifest)
        for goal in builder.lint_goals(project.text(manifest)):
            yield Command("lint", builder.line(project, "--offline", goal), manifest)


def setup(project: Project, checks: Sequence[Command]) -> Iterator[Command]:
    for builder, manifest in _builder(project):
        yield Command("setup", builder.line(project, builder.compile), manifest)
        for goal in (builder.test, *builder.lint_goals(project.text(manifest))):
            yield Command("setup", f"{builder.line(project, goal)} || true", manifest)

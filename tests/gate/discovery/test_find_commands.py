import json
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.gate.commands import Command
from bot.gate.discovery import FETCH_SUBMODULES, find_commands
from bot.settings import Settings

MIXED = {
    "pyproject.toml": '[build-system]\nrequires = []\n[project.optional-dependencies]\ntest = ["pytest"]\n',
    "tox.ini": "[testenv]\ncommands =\n    pytest \\\n      -q\n",
    "Makefile": "CODE = calc\nlint:\n\tmypy \\\n\t  $(CODE)\n",
    "package.json": '{"scripts": {"test": "jest"},\n"devDependencies": {"jest": "*"}}\n',
    ".github/workflows/ci.yml": "jobs:\n  a:\n    steps:\n      - run: ruff check calc\n",
    "requirements.txt": "httpx\n",
}


def test_every_ecosystem_contributes_and_names_its_file(find):
    assert [(command.kind, command.line, command.source) for command in find(MIXED).commands] == [
        ("setup", "python3 -m venv ~/.venv", "pyproject.toml"),
        ("setup", "python -m pip install -r requirements.txt", "requirements.txt"),
        ("setup", "python -m pip install -e '.[test]'", "pyproject.toml"),
        ("setup", "python -m pip install ruff mypy", "pyproject.toml"),
        ("setup", "npm install --no-package-lock", "package.json"),
        ("test", "python -m pytest -q", "tox.ini"),
        ("test", "npm test", "package.json"),
        ("lint", "ruff check calc", ".github/workflows/ci.yml"),
        ("lint", "mypy calc", "Makefile"),
    ]


def test_a_configured_kind_replaces_what_is_found(find):
    found = find(MIXED, setup="none", test=["./a", "./b"], lint="none")
    assert found.commands == (
        Command("test", "./a", "the test setting"),
        Command("test", "./b", "the test setting"),
    )


def test_set_up_covers_only_what_the_checks_need(find):
    assert find(MIXED, test="npx jest", lint="none").setup == ["npm install --no-package-lock"]
    assert "npm" not in str(find(MIXED, test="pytest").setup)
    assert len(find(MIXED, test="./everything.sh", lint="none").setup) == 4


def test_submodules_are_fetched_first(find):
    assert find({"go.mod": "", ".gitmodules": ""}).setup[:2] == [FETCH_SUBMODULES, "go mod download"]


def test_go(find, ci):
    found = find({"go.mod": ""} | ci("gofmt -l ."))
    assert found.setup == ["go mod download", "go test -exec=true ./...; go vet ./... || true"]
    assert found.test == ["go test -count=1 ./..."]
    assert found.lint == ["go vet ./...", "! gofmt -l . | grep -v ^vendor/"]


def test_rust(find, ci):
    found = find({"Cargo.toml": "", "Cargo.lock": ""} | ci("cargo +stable fmt -- --check"))
    assert found.setup == ["cargo fetch --locked", "cargo test --workspace --no-run || true"]
    assert found.test == ["cargo test --workspace --no-fail-fast"]
    assert found.lint == ["cargo fmt --all --check"]


def test_maven_fetches_by_running_once_and_then_stays_offline(find):
    found = find({"pom.xml": "<artifactId>spotless-maven-plugin</artifactId>"})
    assert found.setup == [
        "mvn --batch-mode test-compile",
        "mvn --batch-mode test --fail-at-end || true",
        "mvn --batch-mode spotless:check || true",
    ]
    assert found.test == ["mvn --batch-mode --offline test --fail-at-end"]
    assert found.lint == ["mvn --batch-mode --offline spotless:check"]


def test_gradle_uses_its_wrapper_and_no_cached_result(find):
    found = find({"build.gradle.kts": "", "gradlew": ""})
    assert found.test == ["./gradlew --no-daemon --offline cleanTest test --continue --no-build-cache"]


def test_make_serves_where_nothing_else_finds_tests(find):
    makefile = {"Makefile": ".PHONY: test\ntest := no\ncheck lint: all\n\t./run\n"}
    found = find(makefile)
    assert (found.setup, found.test, found.lint) == ([], ["make check"], ["make lint"])
    assert find(makefile | {"go.mod": ""}).test == ["go test -count=1 ./..."]


def test_an_unknown_project_has_no_commands(find):
    assert find({"README.md": "pytest"}).commands == ()


def test_a_bom_and_crlf_change_nothing(find):
    windows = {path: "\ufeff" + text.replace("\n", "\r\n") for path, text in MIXED.items()}
    assert find(windows).commands == find(MIXED).commands


@pytest.mark.parametrize("content", [b"", b"\xff\xfe\x00[", b"[" * 1100, b"[testenv\n= '\n\t:", b"null"])
def test_malformed_files_read_as_empty(find, content):
    names = [*MIXED, "setup.py", "setup.cfg", "tox.toml", ".pre-commit-config.yaml", "CONTRIBUTING.md"]
    assert find(dict.fromkeys(names, content) | {"test_a.py": ""}).test == ["python -m pytest"]


KEYS = ["scripts", "test", "lint", "build", "main", "packageManager", "jobs", "steps", "run", "uses", "env"]
SHAPES = st.recursive(
    st.none() | st.integers() | st.text() | st.sampled_from(["pytest '", "npm run lint && jest", "mypy"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4),
)


@given(SHAPES)
def test_a_manifest_of_any_shape_gives_well_formed_commands(find, shape):
    workflow = {"jobs": {"a": shape, "b": {"steps": [shape]}}}
    files = {"package.json": json.dumps(shape), ".github/workflows/ci.yml": json.dumps(workflow)}
    found = find(files | {"setup.py": "", "test_a.py": ""})
    assert found.test
    assert all(shlex.split(command.line) for command in found.commands)


def test_a_huge_tree_costs_a_few_reads():
    files = [
        f"packages/p{number}/{name}" for number in range(50_000) for name in ("package.json", "test_a.py")
    ]
    opened = []
    (_, test) = find_commands([*files, "pytest.ini"], opened.append, Settings())
    assert test.line == "python -m pytest"
    assert set(opened) <= {"pytest.ini"}

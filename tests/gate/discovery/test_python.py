import pytest

PACKAGE = '[build-system]\nrequires = ["hatchling"]\n[project]\nname = "calc"\n'
CALC = {"pyproject.toml": PACKAGE, "tests/test_calc.py": ""}


def test_tox_gives_the_arguments_and_variables(find):
    tox = """
[testenv]
setenv =
    SLOW = 1
    PYTHONPATH = {toxinidir}/helpers
    COVERAGE_FILE = {envtmpdir}/data
    TOKEN = {env:TOKEN}
commands =
    pypy: pytest --no-cov
    !pypy: coverage run -m pytest --doctest-modules {envsitepackagesdir}/calc \\
        --basetemp {envtmpdir} {posargs:tests}
"""
    found = find(CALC | {"tox.ini": tox, "src/calc/__init__.py": ""})
    line = "SLOW=1 PYTHONPATH=./helpers:$PYTHONPATH python -m pytest --doctest-modules src/calc tests"
    assert found.test == [line]
    assert found.sources[line] == "tox.ini"


def test_tox_in_pyproject(find):
    tox = """
[tool.tox.env_run_base]
set_env = {SLOW = "1"}
commands = [["pytest", "-k", "not slow", "--basetemp={env_tmp_dir}", {replace = "posargs"}]]
[tool.tox.env.typing]
commands = [["mypy", "src"]]
"""
    found = find(CALC | {"pyproject.toml": PACKAGE + tox})
    assert found.test == ["SLOW=1 python -m pytest -k 'not slow'"]
    assert found.lint == ["mypy src"]


def test_tox_itself_runs_an_unknown_runner_and_is_warmed(find):
    found = find(CALC | {"tox.ini": "[testenv]\ncommands = trial calc\n"})
    assert found.test == ["tox -e py --develop"]
    assert found.setup[-1] == "tox -e py --develop --notest"
    assert found.setup[-2].startswith("tox --version || ")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("uv run --group test --with pytest pytest tests/*.py", "python -m pytest tests/*.py"),
        ("poetry run python -m unittest discover -s tests", "python -m unittest discover -s tests"),
        ("pip install pytest && TZ=UTC .venv/bin/py.test -q | tee log", "TZ=UTC python -m pytest -q"),
        ("pytest -n ${{ matrix.cores }} tests > log 2>&1", "python -m pytest tests"),
        ("echo run pytest -x", "python -m pytest"),
        ("cd examples && pytest -x", "python -m pytest"),
    ],
)
def test_the_runner_is_called_as_ci_calls_it(find, ci, line, expected):
    assert find(CALC | ci(line)).test == [expected]


def test_a_release_workflow_is_not_followed(find, ci):
    found = find(CALC | ci("pytest tests/smoke", "ruff check", name="release"))
    assert (found.test, found.lint) == (["python -m pytest"], [])


def test_a_makefile_is_followed_through_variables_and_prerequisites(find):
    makefile = "PY ?= python3\nC = calc tests\ntest: types\n\t@$(PY) -m pytest $(C)\n\ntypes:\n\tmypy $(C)\n"
    found = find(CALC | {"Makefile": makefile})
    assert (found.test, found.lint) == (["python -m pytest calc tests"], ["mypy calc tests"])


def test_formatters_only_check_and_linters_do_not_fix(find, ci):
    found = find(CALC | ci("ruff check --fix src", "ruff format", "black src", "isort --check-only $FILES"))
    assert found.lint == ["ruff check src", "ruff format --check .", "black --check src", "isort --check ."]


def test_a_configured_linter_counts_only_if_ci_or_the_guide_uses_it(find, ci):
    configured = CALC | {
        "pyproject.toml": PACKAGE + '[tool.ruff]\nline-length = 9\n[tool.mypy]\nfiles = "calc"'
    }
    assert find(configured).lint == ["ruff check .", "mypy"]
    assert find(configured | ci("pytest")).lint == []
    advised = find(configured | ci("pytest") | {"CONTRIBUTING.md": "Don't forget `mypy your_file.py`."})
    assert advised.lint == ["mypy"]
    assert advised.sources["mypy"] == "CONTRIBUTING.md"


def test_an_action_stands_for_its_linter(find):
    workflow = "jobs:\n  lint:\n    steps:\n      - uses: astral-sh/ruff-action@v3\n"
    assert find(CALC | {".github/workflows/ci.yml": workflow}).lint == ["ruff check ."]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (["calc.py", "tests/test_calc.py"], ["python -m pytest"]),
        (["src/calc.py", "tests/test_calc.py"], ["PYTHONPATH=src:$PYTHONPATH python -m pytest"]),
        (["calc.py", "tests.py"], ["python -m pytest tests.py"]),
        (["manage.py", "shop/tests.py"], ["python manage.py test"]),
        (["calc.py"], []),
        (["package.json", "tools/test_release.py"], []),
    ],
)
def test_a_project_without_packaging(find, files, expected):
    assert find(dict.fromkeys(files, "")).test == expected


def test_compiled_code_is_built_for_each_tree(find):
    found = find({"setup.py": "setup(ext_modules=[Extension('c', ['c.c'])])", "test_c.py": ""})
    assert found.build == ["python -m pip install --use-pep517 --no-deps --no-build-isolation -e ."]
    assert found.setup[-1] == "python -m pip install pytest setuptools wheel"


def test_pre_commit_fetches_its_hooks_in_set_up(find, ci):
    hooked = CALC | {".pre-commit-config.yaml": "repos: []"}
    found = find(hooked | ci("pytest", "uvx pre-commit run -a"))
    assert found.lint == ["SKIP=no-commit-to-branch pre-commit run --all-files"]
    assert found.setup[-1] == "pre-commit install-hooks || true"
    assert "pre-commit" not in str(find(hooked | ci("pytest")).commands)
    assert "pre-commit" not in str(find(hooked, lint="none").commands)

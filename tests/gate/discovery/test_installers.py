import pytest

VENV = "python3 -m venv ~/.venv"
PIP = "python -m pip install"
PACKAGE = '[build-system]\nrequires = ["hatchling"]\n[project]\nname = "calc"\n'
CALC = {"pyproject.toml": PACKAGE, "tests/test_calc.py": ""}


def test_pip_installs_editable_with_the_test_extra_only(find):
    extras = (
        '[project.optional-dependencies]\ntest = ["pytest"]\ndev = ["pytest", "jupyter"]\ndocs = ["sphinx"]'
    )
    assert find(CALC | {"pyproject.toml": PACKAGE + extras}).setup == [VENV, f"{PIP} -e '.[test]'"]


def test_a_linter_comes_from_the_smallest_set_that_declares_it(find, ci):
    groups = '[dependency-groups]\ntest = ["pytest"]\ntyping = ["mypy==1.8"]\ndev = ["mypy", "jupyter"]'
    found = find(CALC | {"pyproject.toml": PACKAGE + groups} | ci("mypy calc", "ruff check"))
    assert found.setup == [
        VENV,
        f"{PIP} 'pip>=25.1' && {PIP} --group=test --group=typing",
        f"{PIP} -e .",
        f"{PIP} ruff",
    ]


@pytest.mark.parametrize(
    ("linters", "other", "arguments"),
    [
        (["black ."], "pytest-flake8", "-c requirements-dev.txt black"),
        (["black ."], "sphinx[test]", "-r requirements-dev.txt"),
        (["black .", "mypy ."], "types-pytz", "-r requirements-dev.txt"),
    ],
)
def test_a_formatter_takes_only_its_pins_from_a_file(find, ci, linters, other, arguments):
    files = {
        "requirements-test.txt": "pytest",
        "requirements-dev.txt": f"# Tools\nblack==24.1\nmypy\n{other}",
    }
    found = find(CALC | files | ci(*linters))
    assert found.setup == [VENV, f"{PIP} -r requirements-test.txt", f"{PIP} {arguments}", f"{PIP} -e ."]


HASHED = {"test_app.py": "", "locks/all.txt": "pytest==9 \\\n    --hash=sha256:0\n"}


@pytest.mark.parametrize(
    ("files", "installs"),
    [
        ({"requirements.txt": HASHED["locks/all.txt"]}, ["--no-deps -r requirements.txt"]),
        ({"requirements/test.txt": "-r ../locks/all.txt"}, ["--no-deps -r requirements/test.txt"]),
        ({"tox.ini": "[testenv]\ndeps =\n -rlocks/all.txt\n six"}, ["--no-deps -r locks/all.txt", "six"]),
        ({"requirements.txt": "# No --hash=\n-r requirements.txt"}, ["-r requirements.txt"]),
    ],
)
def test_a_file_with_hashes_is_installed_alone_and_not_resolved(find, files, installs):
    assert find(HASHED | files).setup[1 : 1 + len(installs)] == [f"{PIP} {each}" for each in installs]


def test_requirement_files_are_installed_one_by_one(find):
    names = ["requirements.txt", "requirements/test.txt", "requirements-docs.txt", "test_app.py"]
    found = find(dict.fromkeys(names, "pytest==8.0.0"))
    assert found.setup == [VENV, f"{PIP} -r requirements.txt", f"{PIP} -r requirements/test.txt"]
    assert found.sources[found.setup[-1]] == "requirements/test.txt"


def test_tox_names_what_to_install(find):
    tox = """
[testenv]
extras =
    full: yaml
deps =
    -rtools.txt
    pytest>=8  # for its new assertions
    django42: Django<5
commands = pytest --cov
[testenv:style]
deps =
    flake8==7.0.0
    flake8-bugbear
commands = flake8 calc
"""
    files = CALC | {"tox.ini": tox, "setup.cfg": "[options.extras_require]\nyaml = pyyaml\n"}
    assert find(files).setup == [
        VENV,
        f"{PIP} -r tools.txt 'pytest>=8'",
        f"{PIP} flake8==7.0.0 flake8-bugbear",
        f"{PIP} -e '.[yaml]'",
        f"{PIP} pytest-cov",
    ]


def test_setup_py_is_read_without_running_it(find):
    source = 'raise SystemExit("\\d")\nneeds = ["pytest", "mock"]\nsetup(extras_require={"tests": needs})'
    assert find({"setup.py": source, "test_a.py": ""}).setup == [VENV, f"{PIP} -e '.[tests]'"]


def test_what_only_ci_installs(find, ci):
    found = find(CALC | ci("python -m pip install -U pytest freezegun", "pytest"))
    assert found.setup == [VENV, f"{PIP} pytest freezegun", f"{PIP} -e ."]


@pytest.mark.parametrize(
    ("line", "extras"), [("pip install '.[yaml,docs]'", "yaml"), ("uv sync --all-extras", "yaml,toml")]
)
def test_the_extras_that_ci_installs(find, ci, line, extras):
    declared = "[project.optional-dependencies]\nyaml = []\ntoml = []\ndocs = []"
    assert f"{PIP} -e '.[{extras}]'" in find(CALC | {"pyproject.toml": PACKAGE + declared} | ci(line)).setup


def test_a_requirement_file_that_only_ci_points_to(find, ci):
    files = CALC | {"pkg/requirements.testing.txt": "pytest", "example/requirements-test.txt": "pytest"}
    found = find(files | ci("pip install -r pkg/requirements.testing.txt"))
    assert found.setup == [VENV, f"{PIP} -r pkg/requirements.testing.txt", f"{PIP} -e ."]


def test_a_pyproject_that_only_lists_dependencies_is_not_installed(find):
    files = {"pyproject.toml": '[project]\nname = "app"\ndependencies = ["httpx>=0.2"]', "test_app.py": ""}
    assert find(files).setup == [VENV, f"{PIP} 'httpx>=0.2'", f"{PIP} pytest"]


def test_uv_honours_its_lock_file(find):
    files = CALC | {"pyproject.toml": PACKAGE + '[dependency-groups]\ntests = ["pytest"]', "uv.lock": ""}
    get_uv, sync = find(files).setup
    assert get_uv.startswith("uv --version || (python3 -m venv ~/.local/tools/uv && ")
    assert sync == 'uv sync --frozen --group=tests && ln -s "$PWD/.venv" ~/.venv'


def test_poetry_installs_its_test_group(find):
    poetry = '[tool.poetry.group.test.dependencies]\npytest = "^8"'
    get_poetry, install = find(CALC | {"pyproject.toml": poetry, "poetry.lock": ""}).setup
    assert get_poetry.startswith("poetry --version || ")
    assert install == 'poetry install --compile --with=test && ln -s "$(poetry env info --path)" ~/.venv'


def test_a_bare_folder_gets_pytest_only_if_the_machine_lacks_it(find):
    assert find({"calc.py": "", "tests/test_calc.py": ""}).setup == [
        f"python -m pytest --version || ({VENV} && ~/.venv/bin/pip install pytest)"
    ]


@pytest.mark.parametrize("test", ["python -m pytest -q", "python -m unittest", "./check.sh", "none"])
@pytest.mark.parametrize("more", [{}, {"pyproject.toml": "[tool.pytest.ini_options]\naddopts = '-q'"}])
def test_a_bare_folder_with_a_configured_test_gets_no_set_up(find, test, more):
    assert find({"calc.py": "", "tests/test_calc.py": ""} | more, test=test).setup == []


def test_a_configured_make_target_gets_what_its_recipe_runs(find):
    found = find(CALC | {"Makefile": "quick:\n\tpytest -n 2\nstyle:\n\tblack .\n"}, test="make quick")
    assert found.setup == [VENV, f"{PIP} -e .", f"{PIP} pytest pytest-xdist"]


def test_names_from_manifests_stay_words(find):
    extras = '[project.optional-dependencies]\n"a; touch x" = ["pytest"]'
    assert find(CALC | {"pyproject.toml": PACKAGE + extras}).setup[-1] == f"{PIP} -e '.[a; touch x]'"

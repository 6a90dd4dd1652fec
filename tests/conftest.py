import os

import pytest
from hypothesis import settings

from tests.support.command import Greenpatch
from tests.support.fixing import QUICK, Scenario
from tests.support.projects import PATH, make_project

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")

TOOLCHAIN_VARIABLES = ("PYENV_ROOT", "RUSTUP_HOME", "GOROOT", "JAVA_HOME")


def pytest_configure():
    """No test sees a key or an endpoint of the machine that it runs on."""
    kept = {name: os.environ[name] for name in ("HOME", *TOOLCHAIN_VARIABLES) if name in os.environ}
    kept |= {name: value for name, value in os.environ.items() if name.startswith("PYTEST_")}
    os.environ.clear()
    os.environ.update(kept, PATH=PATH, LANG="C.UTF-8")


@pytest.fixture
def project(tmp_path):
    return make_project(tmp_path / "project")


@pytest.fixture
def greenpatch(tmp_path):
    return Greenpatch(tmp_path / "home")


@pytest.fixture
def scenario(greenpatch, tmp_path):
    return Scenario(greenpatch, make_project(tmp_path / "quick", QUICK))

"""The Dockerfile, built and run with buildah. As under Docker, namespaces are not to be had inside."""

import json
import subprocess

import pytest

from tests.rigs.act import OFFLINE, WHEELS
from tests.support.reference import ROOT

pytestmark = pytest.mark.rig

ISOLATION = ("--isolation", "chroot", "--volume", f"{WHEELS}:{WHEELS}:ro")
PYTHON = "/opt/greenpatch/venv/bin/python"


@pytest.fixture(scope="module")
def buildah(tmp_path_factory):
    store = tmp_path_factory.mktemp("store")
    options = ["--root", store / "root", "--runroot", store / "run", "--storage-driver", "vfs"]

    def run(*arguments):
        done = subprocess.run(["buildah", *options, *arguments], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout[-5000:] + done.stderr[-5000:]
        return done.stdout.strip()

    yield run
    run("rm", "--all")
    run("rmi", "--all", "--force")


@pytest.fixture(scope="module")
def container(buildah, source):
    base = buildah("from", "scratch")
    buildah("add", base, ROOT / ".cache/base-image.tar", "/")
    variables = {"PATH": "/usr/local/bin:/usr/bin:/bin", **OFFLINE}
    buildah("config", *(f"--env={name}={value}" for name, value in variables.items()), base)
    buildah("commit", "--rm", base, "base")
    buildah(
        "build", *ISOLATION, "--pull-never", "--build-arg=BASE=localhost/base", "--tag=greenpatch", source
    )
    return buildah("from", "--pull-never", "localhost/greenpatch")


def test_the_entry_point_runs_the_demo(buildah, container):
    entry_point = json.loads(buildah("inspect", container))["OCIv1"]["config"]["Entrypoint"]
    result = json.loads(buildah("run", *ISOLATION, container, "--", *entry_point, "demo", "--json"))
    assert (result["verdict"], result["gate"]["proof"]) == ("pass", "proven")


@pytest.fixture(scope="module")
def with_pytest(buildah, container):
    """Beside the image's own copy of the bot, which is the one under test."""
    install = ["python3", "-m", "pip", "--python", PYTHON, "install", "pytest", "hypothesis"]
    buildah("run", *ISOLATION, container, "--", *install)
    buildah("copy", container, ROOT / "tests", "/suite/tests")
    buildah("copy", container, ROOT / "pyproject.toml", "/suite/")
    return container


@pytest.mark.parametrize("user", ["0", "1000"])
def test_the_containment_suite_passes_inside(buildah, with_pytest, user):
    where = ["--user", f"{user}:{user}", "--env", "HOME=/tmp", "--workingdir", "/suite"]
    tests = [PYTHON, "-m", "pytest", "-q", "-p", "no:cacheprovider", "tests/workspace/sandbox"]
    summary = buildah("run", *ISOLATION, *where, with_pytest, "--", *tests).splitlines()[-1]
    assert " passed" in summary
    assert "skipped" not in summary

"""Root runs this folder's tests a second time, as a user without privileges, such as a runner has."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

USER = "54321"


def opening(needed):
    """A wrapper in which the user can reach these folders, even where they lie in root's home."""
    closed = {folder for path in needed for folder in path.parents if not folder.stat().st_mode & 0o001}
    mounts = [word for folder in sorted(closed) for word in ("--tmpfs", folder)]
    for path in sorted(needed):
        mounts += [word for folder in reversed(path.parents) for word in ("--dir", folder)]
        mounts += ["--ro-bind", path, path]
    return ["bwrap", "--dev-bind", "/", "/", *mounts, "--cap-add", "ALL"]


@pytest.mark.rig
def test_the_whole_suite_passes_for_an_ordinary_user(request):
    assert os.geteuid() == 0, "Run the rigs as root: the other tests have already run as an ordinary user."
    here, root = Path(__file__), request.config.rootpath
    become = ["setpriv", "--reuid", USER, "--regid", USER, "--clear-groups", "--inh-caps=-all"]
    tests = [sys.executable, "-m", "pytest", "-q", "-m", "", "-p", "no:cacheprovider", here.parent]
    tests += ["--ignore", here, "-k", "not real_toolchains and not 500_mb"]
    needed = {root, Path(sys.prefix).resolve(), Path(sys.base_prefix).resolve()}
    environment = {"PATH": os.environ["PATH"], "HOME": "/nonexistent"}
    done = subprocess.run(
        [*opening(needed), *become, *tests], cwd=root, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout[-5000:] + done.stderr

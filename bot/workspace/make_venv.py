"""Runs in the sandbox, under whichever Python 3 is on PATH, and makes `~/.venv`, which comes first there."""

import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

LAUNCHER = '#!/bin/sh\nexec "$(dirname "$0")/python" -m {} "$@"\n'
PYTHON = "python{}.{}".format(*sys.version_info)


def main() -> None:
    root = Path.home() / ".venv"
    venv.create(root, symlinks=True)
    # `ensurepip` takes seconds to do this, and Debian leaves it out.
    bundled = Path(sysconfig.get_path("stdlib"), "ensurepip/_bundled")
    for wheel in list(bundled.glob("*.whl")) or Path("/usr/share/python-wheels").glob("*.whl"):
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(root / "lib" / PYTHON / "site-packages")
    # Further along PATH, these would install into the caller's environment or test what is installed there.
    modules = {"pip": "pip", "pip3": "pip", "pytest": "pytest", "py.test": "pytest", "coverage": "coverage"}
    for name, module in modules.items():
        launcher = root / "bin" / name
        launcher.write_text(LAUNCHER.format(module))
        launcher.chmod(0o755)


if __name__ == "__main__":
    main()

"""What commands may read of the machine: the system, and whatever makes the programs on PATH work."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/sys/devices/system/cpu")
ETC = (
    *("alternatives", "ld.so.*", "hosts", "nsswitch.conf", "services", "protocols", "localtime", "timezone"),
    *("os-release", "debian_version", "mime.types", "fonts", "java*", "maven", "python3*", "php", "R"),
    *("ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "ca-certificates", "crypto-policies"),
    *("pki/ca-trust", "pki/tls/certs", "pki/tls/cert.pem"),
)
INSTALLATION_MARKERS = (
    *("pyvenv.cfg", "conda-meta", "lib/node_modules", "lib/python3*", "pkg/tool", "lib/jvm.cfg"),
    *("lib/rustlib", "lib/ruby", "boot/plexus-*", "lib/gradle-*", "Cellar"),
)
MARKERS = {
    "bin": INSTALLATION_MARKERS,
    "shims": ("versions", "installs"),  # pyenv and its kin; asdf and mise
    ".bin": ("../node_modules",),
}
"""A folder of programs needs its parent too, if the parent holds one of these."""
ROOT_VARIABLES = ("PYENV_ROOT", "RUSTUP_HOME", "GOROOT", "JAVA_HOME", "DOTNET_ROOT", "RUNNER_TOOL_CACHE")
PERSONAL = (".local", ".local/share", ".cargo", ".config", ".cache")
"""Folders of the home directory that hold credentials beside programs."""
MAX_LINKS = 40
"""As in Linux."""


def private_folders(environ: Mapping[str, str], others: Iterable[Path]) -> list[Path]:
    """Folders that are never shown whole, though a toolchain inside one may be."""
    home, here = Path(environ.get("HOME") or Path.home()), Path.cwd()
    checkouts = [folder for folder in (here, *here.parents) if (folder / ".git").exists()]
    runner = [Path(environ[name]) for name in ("GITHUB_WORKSPACE", "RUNNER_TEMP") if environ.get(name)]
    folders = [home, *(home / name for name in PERSONAL), *checkouts[:1], *runner, *others]
    return [folder.resolve() for folder in (*folders, Path("/tmp"), Path("/run"), Path("/etc"))]


def search_path(environ: Mapping[str, str]) -> list[Path]:
    return _folders_in(environ.get("PATH", os.defpath))


def readable(environ: Mapping[str, str], private: Sequence[Path]) -> list[Path]:
    system = [part for name in SYSTEM for part in _around(Path(name), private)]
    system += [path for pattern in ETC for path in Path("/etc").glob(pattern)]
    wanted = [Path(sys.base_prefix), *_needed_by(search_path(environ), private)]
    for name in (*ROOT_VARIABLES, "LD_LIBRARY_PATH"):
        wanted += _folders_in(environ.get(name, ""))
    return outermost([*system, *showable(wanted, private)])


def showable(paths: Iterable[Path], private: Sequence[Path]) -> list[Path]:
    """Those that give away no private folder, each under its own name and its real one."""
    return [name for path in {*paths} if _may_show(path, private) for name in (path, path.resolve())]


def outermost(paths: Iterable[Path]) -> list[Path]:
    kept: list[Path] = []
    for path in sorted({Path(os.path.normpath(path)) for path in paths}):
        if not kept or not path.is_relative_to(kept[-1]):
            kept.append(path)
    return kept


def _folders_in(entries: str) -> list[Path]:
    """The absolute entries of a list like PATH. A relative one would be looked up in the copy."""
    return [Path(os.path.normpath(entry)) for entry in entries.split(os.pathsep) if re.match("/(?!/)", entry)]


def _holds_private(path: Path, private: Sequence[Path]) -> bool:
    parts = path.resolve().parts
    return any(folder.parts[: len(parts)] == parts for folder in private)


def _may_show(path: Path, private: Sequence[Path]) -> bool:
    return os.access(path, os.R_OK) and not _holds_private(path, private)


def _around(folder: Path, private: Sequence[Path]) -> Iterator[Path]:
    """All of a system folder but what is private in it, such as a checkout in `/usr/src/app`."""
    if _may_show(folder, private):
        yield folder
    elif os.access(folder, os.R_OK) and folder.resolve() not in private and not folder.is_symlink():
        for child in folder.iterdir():
            yield from _around(child, private)


def _needed_by(folders: Sequence[Path], private: Sequence[Path]) -> Iterator[Path]:
    """Folders of programs, the installations that they belong to, and those that these lean on."""
    pending, seen = [*folders], set()
    while pending:
        folder = pending.pop()
        if folder in seen or not _may_show(folder, private):
            continue
        seen.add(folder)
        yield folder
        if _is_installation(folder):
            yield folder.parent
            pending += _base_python(folder.parent / "pyvenv.cfg")
        if (real := folder.resolve()) != folder:
            pending.append(real)
            continue
        for program in _linked_from(folder):
            yield program
            if _is_installation(program.parent):
                pending.append(program.parent)


def _is_installation(programs: Path) -> bool:
    return any(any(programs.parent.glob(marker)) for marker in MARKERS.get(programs.name, ()))


def _base_python(configuration: Path) -> list[Path]:
    text = configuration.read_text(errors="replace") if configuration.is_file() else ""
    return [Path(folder.strip()) for folder in re.findall(r"^home *= *(/.+)", text, re.MULTILINE)]


def _linked_from(folder: Path) -> Iterator[Path]:
    """The programs outside the system that links in `folder` lead to, with every link on the way."""
    if not folder.is_dir():
        return
    usual = ("/usr/", "/bin/", "/sbin/", "/lib/", "/etc/", f"{folder}/")
    for link in [entry.path for entry in os.scandir(folder) if entry.is_symlink()]:
        for hop in _hops(link):
            if not hop.startswith(usual) and os.access(hop, os.X_OK) and Path(hop).is_file():
                yield Path(hop)


def _hops(path: str) -> Iterator[str]:
    """On text, since `pathlib` takes several times as long over the hundreds of links in `/usr/bin`."""
    with suppress(OSError):
        for _ in range(MAX_LINKS):
            target = os.readlink(path)  # noqa: PTH115
            path = os.path.normpath(target if target.startswith("/") else f"{path}/../{target}")
            yield path

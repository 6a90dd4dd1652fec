"""The variables that commands get, and the package clients' configuration that only set-up gets."""

import os
import re
import shlex
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath

from bot.workspace.sandbox.toolchains import ROOT_VARIABLES, search_path

INHERITED = (
    *ROOT_VARIABLES,
    *("LANG", "LC_*", "TZ", "LD_LIBRARY_PATH", "PYENV_VERSION", "RUSTUP_TOOLCHAIN", "GOTOOLCHAIN"),
)
CLIENT_VARIABLES = (
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "GIT_SSL_CAINFO"),
    *("NODE_EXTRA_CA_CERTS", "CARGO_HTTP_CAINFO", "NPM_CONFIG_CAFILE", "NPM_CONFIG_USERCONFIG"),
    *("PIP_CERT", "PIP_CONFIG_FILE", "PIP_CONSTRAINT", "PIP_FIND_LINKS", "UV_CONFIG_FILE", "UV_FIND_LINKS"),
    *("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "GOPROXY", "GOSUMDB", "GONOSUMDB", "GOPRIVATE"),
    *("PIP_*INDEX_URL", "PIP_NO_INDEX", "PIP_TRUSTED_HOST", "PIP_*TIMEOUT", "PIP_RETRIES"),
    *("UV_*INDEX", "UV_*INDEX_URL", "UV_INDEX_STRATEGY", "UV_NATIVE_TLS", "UV_HTTP_TIMEOUT"),
    *("NPM_CONFIG_REGISTRY", "YARN_REGISTRY", "YARN_NPM_REGISTRY_SERVER", "CARGO_REGISTRIES_*_INDEX"),
    *("COREPACK_NPM_REGISTRY", "COREPACK_INTEGRITY_KEYS", "COREPACK_ENABLE_*", "RUSTUP_DIST_SERVER"),
)
"""Never a whole prefix such as `UV_*`: that would take in tokens for publishing."""
SYSTEM_CONFIGURATION = ("resolv.conf", "gai.conf", "pip.conf", "xdg/pip/pip.conf", "uv/uv.toml", "npmrc")
HOME_CONFIGURATION = (
    *(".config/pip/pip.conf", ".pip/pip.conf", ".config/uv/uv.toml", ".npmrc", ".yarnrc", ".yarnrc.yml"),
    *(".config/go/env", ".cargo/config.toml", ".m2/settings.xml"),
)
LOCAL_PATH = re.compile(r"""(?:^|file://|[\s="'>])(/[^/\s][^\s"'<,]*)""")
OWN_PROGRAMS = (".venv/bin", ".local/bin", "go/bin", ".cargo/bin")
OFFLINE = {
    "UV_OFFLINE": "1",
    "PIP_RETRIES": "0",
    "npm_config_offline": "true",
    "COREPACK_ENABLE_NETWORK": "0",
    "GOPROXY": "off",
    "CARGO_NET_OFFLINE": "true",
}


def with_defaults(environ: Mapping[str, str]) -> dict[str, str]:
    """Name the toolchains that programs would look for in the home directory, which commands do not have."""
    home = Path(environ.get("HOME") or Path.home())
    usual = {"RUSTUP_HOME": home / ".rustup", "PYENV_ROOT": home / ".pyenv"}
    found = {name: str(path) for name, path in usual.items() if os.access(path, os.R_OK)}
    return {"HOME": str(home), **found, **environ}


def common(environ: Mapping[str, str], home: PurePosixPath, tmp: PurePosixPath) -> dict[str, str]:
    programs = [*(home / name for name in OWN_PROGRAMS), *search_path(environ)]
    return {
        "LANG": "C.UTF-8",
        **_matching(environ, INHERITED),
        "PATH": os.pathsep.join(dict.fromkeys(map(str, programs))),
        "HOME": str(home),
        "TMPDIR": str(tmp),
        "USER": "greenpatch",
        "SHELL": "/bin/bash",
        "CI": "true",
        "TERM": "dumb",
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_TERMINAL_PROMPT": "0",
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "npm_config_prefix": str(home / ".local"),
        "npm_config_update_notifier": "false",
    }


def for_setup(environ: Mapping[str, str]) -> dict[str, str]:
    """uv compiles no bytecode by default, and every fresh copy would then do it again."""
    return {"UV_COMPILE_BYTECODE": "1", **_matching(environ, CLIENT_VARIABLES)}


def after_setup(*, online: bool) -> dict[str, str]:
    """Without `UV_NO_SYNC`, `uv run` rewrites a stale lock file."""
    return {"UV_NO_SYNC": "1", **({} if online else OFFLINE)}


def client_files(environ: Mapping[str, str]) -> list[Path]:
    """The clients' configuration, and what it names on this machine: certificates, a folder of wheels."""
    system = [Path("/etc", name) for name in SYSTEM_CONFIGURATION]
    files = [path for path in (*system, *_in_home(environ).values()) if os.access(path, os.R_OK)]
    values = for_setup(environ).values()
    texts = [re.sub(r"(?m)^\s*[#;].*", "", path.read_text(errors="replace")) for path in files]
    named = [Path(name) for text in (*texts, *values) for name in LOCAL_PATH.findall(text)]
    named += [path.parent for path in named if path.name == "simple"]  # an index's files lie beside it
    return [*files, *named, *(Path(value) for value in values if value.startswith("/"))]


def link_configuration(environ: Mapping[str, str]) -> tuple[str, str]:
    """Commands that link the caller's configuration into the private home, and that remove the links.

    They run in the sandbox, where a link that set-up has planted can lead them nowhere. What has taken a
    link's place goes too: `sed -i` leaves a copy, token and all.
    """
    files = {f"~/{name}": shlex.quote(str(path)) for name, path in _in_home(environ).items()}
    link = [f'mkdir -p "$(dirname {own})" && ln -sfT {real} {own}' for own, real in files.items()]
    return "\n".join(link), "\n".join(f"rm -f {own}" for own in files)


def _in_home(environ: Mapping[str, str]) -> dict[str, Path]:
    paths = {name: Path(environ["HOME"], name) for name in HOME_CONFIGURATION}
    return {name: path for name, path in paths.items() if os.access(path, os.R_OK)}


def _matching(environ: Mapping[str, str], patterns: Iterable[str]) -> dict[str, str]:
    wanted = re.compile("|".join(patterns).replace("*", ".*"))
    return {name: value for name, value in environ.items() if wanted.fullmatch(name.upper())}

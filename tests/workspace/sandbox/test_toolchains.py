import os
import venv

import pytest

from bot.workspace.sandbox import toolchains
from tests.support.projects import PATH
from tests.support.sandboxes import CONFINING

SECRET = "dummy-planted-secret"
PLANTED = (".ssh/id", ".cargo/credentials.toml", ".local/share/keyring", ".nvm/.npmrc", "app/.env", ".netrc")


def write(path, text="", mode=0o644):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(mode)


def install(prefix, name, marker):
    """A program that works only if it can read the rest of its installation."""
    write(prefix / marker / "data", f"{name}\n")
    write(
        prefix / "bin" / name, f'#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/../{marker}/data"\n', 0o755
    )
    return prefix / "bin"


@pytest.fixture
def home(tmp_path):
    for name in PLANTED:
        write(tmp_path / "home" / name, SECRET)
    return tmp_path / "home"


@pytest.mark.parametrize("kind", CONFINING)
def test_programs_on_the_path_work_and_what_lies_beside_them_stays_hidden(make_box, kind, home):
    venv.create(home / "app/.venv", symlinks=True)
    nvm = install(home / ".nvm/versions/node/v22", "by-nvm", "lib/node_modules")
    write(home / ".rustup/toolchains/data", "by-rustup\n")
    write(home / ".cargo/bin/by-rustup", "#!/bin/sh\ncat $RUSTUP_HOME/toolchains/data\n", 0o755)
    install(home / ".rbenv/versions/3", "by-shim", "lib")
    write(home / ".rbenv/shims/by-shim", f"#!/bin/sh\nexec {home}/.rbenv/versions/3/bin/by-shim\n", 0o755)
    install(home / "sdk/go1.24", "by-link", "pkg/tool")
    (home / "sdk/go").symlink_to("go1.24")
    write(home / ".local/lib/python3.12/marker")
    (home / ".local/bin").mkdir()
    (home / ".local/bin/by-link").symlink_to("../../sdk/go/bin/by-link")
    (home / ".local/bin/keys").symlink_to(home / ".ssh")
    (home / ".local/bin/netrc").symlink_to(home / ".netrc")
    folders = [home / "app/.venv/bin", nvm, home / ".cargo/bin", home / ".rbenv/shims", home / ".local/bin"]
    careless = [home, home / "app", ".", "", "/", home / "missing"]
    path = os.pathsep.join(map(str, [*folders, *careless, PATH]))
    box = make_box(kind, env={"PATH": path}, private=[home / "app"])

    ran = box.output("by-nvm; by-rustup; by-shim; by-link; python -c 'import ssl, sys; print(sys.prefix)'")
    assert ran.split() == ["by-nvm", "by-rustup", "by-shim", "by-link", str(home / "app/.venv")]
    assert SECRET not in box.run("cat " + " ".join(str(home / name) for name in PLANTED)).output
    assert box.run(f"touch {nvm}/new || touch {home}/app/.venv/new").status == 1


@pytest.mark.parametrize("kind", CONFINING)
def test_a_tool_from_pipx_or_uv_finds_the_python_of_its_own_environment(make_box, kind, home):
    base, tool = install(home / "pythons/3.13", "base", "lib/python3.13"), home / ".local/share/tools/tool"
    write(tool / "pyvenv.cfg", f"home = {base}\n")
    write(tool / "bin/tool", f"#!/bin/sh\nexec {base}/base\n", 0o755)
    (home / ".local/bin").mkdir()
    (home / ".local/bin/tool").symlink_to(tool / "bin/tool")
    assert make_box(kind, env={"PATH": f"{home}/.local/bin:{PATH}"}).output("tool") == "base"


@pytest.mark.parametrize("kind", CONFINING)
def test_the_runners_tool_cache_is_readable(make_box, kind, tmp_path):
    programs = install(tmp_path / "cache/tool/1.0/x64", "cached", "share")
    env = {"PATH": f"{programs}:{PATH}", "RUNNER_TOOL_CACHE": str(tmp_path / "cache")}
    assert make_box(kind, env=env).output("cached") == "cached"


@pytest.mark.parametrize("kind", CONFINING)
def test_what_set_up_installs_in_the_home_comes_first(box):
    box.output("mkdir -p ~/.venv/bin && ln -s /bin/echo ~/.venv/bin/python", setup=True)
    assert box.output("command -v python") == f"{box.sandbox.root}/home/.venv/bin/python"


def test_a_link_on_the_path_may_lead_where_the_user_cannot_look(tmp_path):
    """As `/usr/local/bin/uv` does, where root installed it in root's home."""
    (tmp_path / "closed").mkdir(mode=0)
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/uv").symlink_to(tmp_path / "closed/uv")
    shown = toolchains.readable({"PATH": str(tmp_path / "bin")}, [])
    assert [path for path in shown if path.is_relative_to(tmp_path)] == [tmp_path / "bin"]


def test_a_checkout_inside_a_system_folder_is_left_out(tmp_path, monkeypatch):
    for name in ("usr/lib/a", "usr/src/app/.env", "usr/src/linux/a"):
        write(tmp_path / name)
    monkeypatch.setattr(toolchains, "SYSTEM", [tmp_path / "usr"])
    shown = toolchains.readable({"PATH": ""}, [tmp_path / "usr/src/app"])
    assert [path for path in shown if path.is_relative_to(tmp_path)] == [
        tmp_path / "usr/lib",
        tmp_path / "usr/src/linux",
    ]


def test_the_checkout_around_the_working_directory_is_private(project, monkeypatch):
    monkeypatch.chdir(project / "tests")
    assert project in toolchains.private_folders({"HOME": "/nonexistent"}, [])


@pytest.mark.parametrize("kind", CONFINING)
def test_locks_between_processes_work(box):
    assert box.output("python -c 'import multiprocessing as m; print(m.Lock().acquire())'") == "True"


REAL = {
    "node": "echo 'console.log(6 * 7)' > a.js && npm init -y && npm exec -c 'node a.js'",
    "rust": """cargo init -q --vcs none --name a && git init -q && echo 'fn main() {}' > build.rs
        echo 'fn main() { print!("{}", 6 * 7) }' > src/main.rs && git add . && cargo run -q""",
    "go": "go mod init a; echo 'package main; func main() { print(6 * 7) }' > a.go && go run .",
    "c": "echo 'int main() { return 6 * 7; }' > a.c && cc a.c && ./a.out || echo $?",
    "java": """mvn -v && echo 'class A { public static void main(String[] a) throws Exception {
        java.io.File.createTempFile("temp", null);
        System.out.print(System.getProperty("user.home").equals(System.getenv("HOME")) ? 42 : 0);
        } }' > A.java && java A.java""",
}


@pytest.mark.rig
@pytest.mark.parametrize("kind", CONFINING)
@pytest.mark.parametrize("language", REAL)
def test_real_toolchains_build_and_run(make_box, kind, language):
    assert make_box(kind, env=dict(os.environ)).output(REAL[language]).endswith("42")

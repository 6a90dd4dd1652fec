import pytest

from bot.errors import SandboxError
from tests.support.sandboxes import ALL, CONFINING


def variables(box, **options):
    return dict(line.split("=", 1) for line in box.output("env", **options).splitlines())


@pytest.mark.parametrize("kind", ALL)
def test_only_set_up_gets_the_package_clients_variables(make_box, kind):
    clients = {
        "PIP_INDEX_URL": "dummy-index",
        "https_proxy": "dummy-proxy",
        "npm_config_registry": "dummy-npm",
    }
    tokens = {"UV_PUBLISH_TOKEN": "dummy", "CARGO_REGISTRY_TOKEN": "dummy", "ACTIONS_RUNTIME_TOKEN": "dummy"}
    box = make_box(kind, env=clients | tokens)
    setup, later = variables(box, setup=True), variables(box)
    assert {name: value for name, value in setup.items() if "dummy" in value} == clients
    assert {name: value for name, value in later.items() if "dummy" in value} == {}
    assert (later["UV_OFFLINE"], later["UV_NO_SYNC"]) == ("1", "1")
    assert "UV_OFFLINE" not in setup


@pytest.mark.parametrize("kind", ALL)
def test_the_operator_can_pass_variables_and_a_caller_can_override_them(make_box, kind):
    box = make_box(kind, env={"DATABASE_URL": "dummy é", "OTHER": "x"}, pass_env="DATABASE_URL, UNSET")
    assert box.output("echo $DATABASE_URL ${OTHER-no} ${UNSET-no}") == "dummy é no no"
    assert box.output("echo $DATABASE_URL", setup=True) == "dummy é"
    assert box.output("echo $DATABASE_URL $CI", env={"DATABASE_URL": "own", "CI": "no"}) == "own no"


@pytest.mark.parametrize("kind", CONFINING)
def test_only_set_up_reads_the_clients_configuration_and_no_copy_keeps_it(make_box, kind, tmp_path):
    for name in ("home/.config/pip/pip.conf", "home/.npmrc", "home/company ca.pem"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("dummy\n")
    box = make_box(kind, env={"SSL_CERT_FILE": str(tmp_path / "home/company ca.pem")})
    assert (
        box.output('cat ~/.config/pip/pip.conf ~/.npmrc "$SSL_CERT_FILE"', setup=True).split()
        == ["dummy"] * 3
    )
    assert box.run("echo changed > ~/.npmrc", setup=True).status == 1
    box.output("sed -i s/^/edited/ ~/.npmrc", setup=True)
    assert box.output("find ~ ! -type d") == ""
    assert "dummy" not in box.run(f"cat {tmp_path}/home/.npmrc {tmp_path}/home/'company ca.pem'").output


@pytest.mark.parametrize("kind", CONFINING)
def test_set_up_reads_the_local_folders_that_the_configuration_names(make_box, kind, tmp_path):
    names = ("wheels", "index", "variable", "commented")
    for name in (*names, "home/.pip"):
        (tmp_path / name).mkdir(parents=True)
        (tmp_path / name / "file").write_text(f"{name}\n")
    lines = [
        f"find-links={tmp_path}/wheels",
        f"index-url = file://{tmp_path}/index/simple",
        f"# {tmp_path}/commented",
    ]
    (tmp_path / "home/.pip/pip.conf").write_text("\r\n".join(lines))
    box = make_box(kind, env={"PIP_EXTRA_INDEX_URL": f"file://{tmp_path}/variable"})
    read = "cat 2>/dev/null " + " ".join(f"{tmp_path}/{name}/file" for name in names)
    assert box.run(read, setup=True).output.split() == ["wheels", "index", "variable"]
    assert box.run(read).output == ""


@pytest.mark.parametrize("kind", CONFINING)
def test_set_up_can_hard_link_from_a_cache_in_the_home(box):
    assert box.output("touch ~/cached && ln ~/cached linked && stat -c %h linked", setup=True) == "2"


@pytest.mark.rig
@pytest.mark.parametrize("kind", ["bubblewrap"])
def test_set_up_cannot_leave_a_link_in_place_of_the_home(box, tmp_path):
    with pytest.raises(SandboxError, match="replaced the sandbox's `home`"):
        box.run(f"rmdir ~ && ln -s {tmp_path} ~", setup=True)

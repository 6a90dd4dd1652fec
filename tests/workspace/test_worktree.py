"""From a copy's files to a tree, and back."""

import subprocess
import sys

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from bot.workspace.workspace import Snapshot
from tests.support.projects import BUGGY, CALC, FIXED, commit, git, make_project

SUM = "python -c 'import calc; print(calc.add(3, 2))'"


def test_the_gate_sees_exactly_what_the_agent_made(bench):
    bench.sh(
        r"""mv calc.py moved.py; cp moved.py copied.py; printf '\0\377' > logo.png; echo 1 > 'é x.txt'
        echo 2 > $'new\nline'; echo 3 > ':(top)*'; echo 4 > $'\xe9'; echo 'echo ran' > run; chmod +x run
        ln -s moved.py link; ln -s /nowhere dangling; rm -r tests; echo 5 > tests"""
    )
    listing = "find . -name .git -prune -o -type l -printf '%p %l\n' -o -type f -exec cksum {} + | sort | od"

    tree = bench.agent.snapshot().tree
    bench.gate.switch(tree)

    assert bench.sh(listing, "gate") == bench.sh(listing)
    assert bench.sh("./run; touch *.py run", "gate") == "ran"
    assert bench.gate.snapshot() == Snapshot(tree, ())
    assert bench.repository.trees.entries(tree)["link"].mode == 0o120000


def test_any_tree_can_follow_any_other(bench):
    paths = st.lists(st.sampled_from(["a", "tests", "calc.py"]), min_size=1, max_size=3).map("/".join)

    @example({"tests": b"1"})
    @example({"a": b"1"})
    @settings(max_examples=12, suppress_health_check=list(HealthCheck))
    @given(st.dictionaries(paths, st.sampled_from([b"1", b"2", BUGGY.encode()]), max_size=4))
    def check(files):
        tree = bench.repository.write(None, files)
        bench.gate.switch(tree)
        found = bench.sh("find * -type f -exec touch {} + -print -o -empty -print 2>&- || true", "gate")
        assert sorted(found.split()) == sorted(bench.repository.files(tree))
        assert bench.gate.snapshot().tree == tree

    check()


def test_an_edit_of_the_same_size_and_time_is_seen(bench):
    bench.sh("cp -p calc.py ~/old; sed s/-/+/ ~/old > calc.py; touch -r ~/old calc.py")

    assert bench.changed() == {"calc.py": "modified"}


def test_caches_stay_out_without_a_gitignore(bench):
    bench.sh("python -m pytest -q; mkdir -p .mypy_cache; touch .coverage .mypy_cache/data new.py")

    assert bench.changed() == {"new.py": "added"}
    assert bench.agent.snapshot().ignored == ()


def test_new_ignored_files_are_named(make_bench):
    rules = {".gitignore": "\ufeff*.log\r\n!keep.log\r\nout/\r\ndata/*\r\n!data/seed\r\n"}
    bench = make_bench(CALC | rules, setup=["touch setup.log"])

    bench.sh("mkdir out data node_modules sub; touch a.log keep.log out/x data/seed data/x node_modules/x")
    bench.sh("echo secret > sub/.gitignore; touch sub/secret sub/out")

    assert set(bench.changed()) == {"keep.log", "data/seed", "sub/.gitignore", "sub/out"}
    assert bench.agent.snapshot().ignored == ("a.log", "data/x", "node_modules/", "out/", "sub/secret")


def test_a_tracked_folder_with_the_name_of_build_output_takes_new_files(make_bench):
    bench = make_bench({"target/arm.c": "", "tests/[x]/node_modules/a/index.js": ""})

    bench.sh("mkdir target/x86 target/.venv; touch target/{new.c,x86/cpu.c}")
    bench.agent.write("tests/[x]/node_modules/a/new.js", b"")

    assert set(bench.changed()) == {"target/new.c", "target/x86/cpu.c", "tests/[x]/node_modules/a/new.js"}
    assert bench.agent.snapshot().ignored == ("target/.venv/",)


def test_a_file_that_only_looks_like_a_cache_is_named(bench):
    bench.sh("touch .coverage.yml tests/fixture.pyc .coverage.host.12.Xa")

    assert bench.agent.snapshot().ignored == (".coverage.yml", "tests/fixture.pyc")


def test_a_file_too_large_to_publish_stays_behind_and_the_rest_is_saved(bench):
    bench.sh("truncate -s 101M dump; touch small")

    assert bench.changed() == {"small": "added"}
    assert bench.agent.snapshot().ignored == ("dump",)


def test_tracked_files_count_though_they_are_ignored_or_not_exported(make_bench, project):
    commit(project, {".gitignore": "calc.py\n", ".gitattributes": "tests export-ignore\n"})
    bench = make_bench(project=project)

    bench.sh("echo >> calc.py; test -f tests/test_calc.py")

    assert bench.changed() == {"calc.py": "modified"}


def test_tracked_bytecode_is_no_change_when_its_source_is_edited_and_run(make_bench, project):
    subprocess.run([sys.executable, "-m", "compileall", "-q", "calc.py"], cwd=project, check=True)
    commit(project, {})
    bench = make_bench(project=project)

    bench.agent.write("calc.py", FIXED.encode())
    assert bench.sh(SUM) == "5"
    bench.gate.switch(bench.agent.snapshot().tree)

    assert bench.sh(SUM, "gate") == "5"
    assert bench.changed() == bench.changed("gate") == {"calc.py": "modified"}


def test_a_tracked_cache_counts_when_a_file_tool_wrote_it_and_is_named_when_a_command_did(make_bench):
    bench = make_bench(CALC | {".gradle/init.gradle": "1", ".coverage": "1"})

    bench.agent.write(".gradle/init.gradle", b"2")
    bench.sh("echo 2 > .coverage")

    assert bench.changed() == {".gradle/init.gradle": "modified"}
    assert bench.agent.snapshot().ignored == (".coverage",)


def test_what_a_file_tool_wrote_in_an_ignored_folder_is_named(make_bench):
    bench = make_bench(CALC | {".gitignore": "data/\n"}, setup=["mkdir data"])

    bench.agent.write("data/rates.csv", b"1")

    assert bench.agent.snapshot().ignored == ("data/rates.csv",)


def test_a_submodule_is_never_fetched_or_changed(make_bench, project):
    (project / "vendor").mkdir()
    git(project, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},vendor")
    commit(project, {".gitmodules": '[submodule "vendor"]\npath = vendor\nurl = http://127.0.0.1:9/login\n'})
    bench = make_bench(project=project)

    bench.sh("echo >> calc.py; cd vendor; git init -q; touch patched")
    snapshot = bench.agent.snapshot()
    bench.gate.switch(snapshot.tree)

    assert bench.changed() == bench.changed("gate") == {"calc.py": "modified"}
    assert snapshot.ignored == ("vendor/patched",)
    assert bench.sh("ls -A vendor", "gate") == ""


def test_a_nested_repository_gives_plain_files(bench):
    bench.sh("git init -q empty; git init -q nested; cd nested; touch file; git add file")

    assert bench.changed() == {"nested/file": "added"}


def test_nothing_that_the_agent_writes_steers_the_harness(bench, tmp_path):
    planted = f"touch {tmp_path}/ran"
    bench.sh(
        f"""git init -q nested
        for dir in .git nested/.git; do
            mkdir -p $dir/hooks $dir/info
            for hook in post-checkout post-index-change reference-transaction; do
                printf '#!/bin/sh\\n{planted}\\n' > $dir/hooks/$hook; chmod +x $dir/hooks/$hook
            done
            for key in core.fsmonitor filter.x.clean filter.x.smudge diff.x.textconv; do
                git config -f $dir/config $key '{planted}'
            done
        done
        echo dos.txt >> .git/info/exclude
        echo '* filter=x diff=x -diff' > .gitattributes; printf '$Id: x $\\r\\n' > dos.txt"""
    )

    tree = bench.agent.snapshot().tree
    for copy in (bench.agent, bench.gate):
        copy.switch(bench.base)
        copy.switch(tree)

    assert bench.gate.read("dos.txt") == bench.repository.read(tree, "dos.txt") == b"$Id: x $\r\n"
    assert "+$Id: x $" in bench.repository.diff(bench.base, tree)
    assert not (tmp_path / "ran").exists()


def test_folders_nested_past_the_longest_path_lose_no_other_work(bench):
    bench.sh(
        "touch kept; for _ in {1..20}; do mkdir {name}; cd {name}; done; touch x".replace("{name}", "n" * 250)
    )

    assert "kept" in bench.changed()
    bench.agent.switch(bench.base)
    assert bench.sh("ls") == "calc.py\ntests"


def test_pipes_hang_nothing(bench):
    bench.sh(
        "rm calc.py .git/{HEAD,index}; mkfifo calc.py .gitignore .gitattributes .git/{HEAD,index}; touch a"
    )

    assert bench.changed() == {"calc.py": "deleted", "a": "added"}
    bench.agent.switch(bench.base)
    assert bench.sh("cat calc.py") == BUGGY.strip()


def test_a_folder_that_became_a_link_is_not_followed(bench, tmp_path):
    outside = make_project(tmp_path / "outside", {"test_calc.py": "private", "HEAD": "private"})
    bench.sh(f"rm -rf tests .git; ln -s {outside} tests; ln -s {outside} .git")

    assert bench.changed() == {"tests": "added", "tests/test_calc.py": "deleted"}
    bench.agent.switch(bench.tree({"tests/test_calc.py": "new"}))

    assert bench.agent.read("tests/test_calc.py") == b"new"
    assert git(outside, "status", "--short") == ""


def test_files_without_permissions_are_still_saved_and_switched(bench):
    bench.sh("echo 1 > tests/new; chmod 000 tests/new tests")

    assert bench.changed() == {"tests/new": "added"}
    bench.agent.switch(bench.base)
    assert bench.sh("ls tests") == "test_calc.py"


class TestWhatSetUpDid:
    @pytest.fixture
    def bench(self, make_bench):
        setup = ["echo rewritten > lock; rm sample; mkdir built empty; touch built/{1..20}; echo 1 > made"]
        return make_bench(CALC | {"lock": "stale\n", "sample": "1"}, setup)

    def test_is_no_part_of_a_change(self, bench):
        bench.sh("echo rewritten > lock; echo 2 > made; touch built/mine")

        assert bench.changed() == {"built/mine": "added"}
        assert bench.agent.snapshot().ignored == ("made",)

    def test_gives_way_to_a_change_and_comes_back(self, bench):
        bench.sh("echo edited > lock")
        assert bench.changed() == {"lock": "modified"}

        bench.gate.switch(bench.tree({"lock": "edited\n", "made": "mine\n", "sample": "2\n"}))
        assert bench.sh("cat lock made sample; touch empty/litter", "gate").split() == ["edited", "mine", "2"]

        bench.gate.switch(bench.base)
        assert bench.sh("cat lock made; ls empty built/20; test ! -e sample", "gate").split() == [
            *("rewritten", "1", "built/20", "empty:")
        ]
        assert bench.changed("gate") == {}


def test_a_switch_rewrites_only_what_differs_and_never_with_an_old_time(bench):
    bench.gate.switch(bench.tree({"calc.py": FIXED}))
    bench.sh("touch ~/built; sleep 0.02", "gate")

    bench.gate.switch(bench.base)

    assert bench.sh("find * -type f -newer ~/built", "gate") == "calc.py"


def test_a_switch_clears_litter_even_where_the_former_tree_ignored_it(bench):
    bench.gate.switch(bench.tree({".gitignore": "hidden\n", "package/module.py": ""}))
    bench.sh("python -c 'import package.module'; mkdir -p a/b; touch a/b/c hidden; echo >> calc.py", "gate")

    bench.gate.switch(bench.base)

    assert bench.sh("ls; cat calc.py", "gate") == f"calc.py\ntests\n{BUGGY.strip()}"


@pytest.mark.parametrize("change", ["switch", "write"])
def test_bytecode_never_outlives_its_source(make_bench, change):
    # Bytecode that Python never checks is stale every time, and not only within one second.
    bench = make_bench(setup=["python -m compileall -q --invalidation-mode unchecked-hash calc.py"])
    assert bench.sh(SUM) == "1"

    if change == "switch":
        bench.agent.switch(bench.tree({"calc.py": FIXED}))
    else:
        bench.agent.write("calc.py", FIXED.encode())

    assert bench.sh(SUM) == "5"


def test_a_snapshot_can_be_taken_after_the_deadline(bench):
    bench.sh("touch early")

    bench.deadline.cancel()

    assert bench.changed() == {"early": "added"}

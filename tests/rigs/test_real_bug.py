"""The real action, on a real bug in a real project: inflection 0.5.1 takes "slice" for a kind of louse."""

import json
import tarfile

import pytest

from tests.support.github import TOKEN
from tests.support.model_server import KEY, call, calls, say
from tests.support.reference import ROOT

pytestmark = pytest.mark.rig

MODULE = "inflection/__init__.py"
RULE = """    (r"(?i)(m|l)ice$", r'\\1ouse'),\n"""
WHOLE_WORD = RULE.replace("(m|l)", "\\b(m|l)")
NEW_TEST = """import inflection


def test_a_slice_is_no_louse():
    assert inflection.singularize("slice") == "slice"
"""


def inflection():
    with tarfile.open(ROOT / ".cache/sdists/inflection-0.5.1.tar.gz") as archive:
        members = [each for each in archive if each.isfile() and not each.name.endswith(".pyc")]
        return {each.name.partition("/")[2]: archive.extractfile(each).read() for each in members}


def test_a_label_ends_in_a_pull_request_with_the_tested_tree(set_up):
    github, actions = set_up(inflection(), "--no-second-look")
    issue = github.open_issue('singularize("slice") gives "slouse"', "It should stay as it is.")
    script = [
        calls(
            ("write", {"path": "test_slice.py", "content": NEW_TEST}),
            ("edit", {"path": MODULE, "old_text": RULE, "new_text": "    # no rule for mice\n"}),
        ),
        say("Drop the rule for mice"),
        call("edit", path=MODULE, old_text="    # no rule for mice\n", new_text=WHOLE_WORD),
        say("Match mice and lice as whole words"),
    ]

    job = actions.run(github.label(issue), script).ended("done")

    assert "test_singularize_plural[mouse-mice]" in job.model.requests[2].last_text
    (pull,) = github.pulls.values()
    assert (job.code, job.outputs["verdict"], pull["draft"]) == (0, "pass", False)
    assert (job.outputs["pull-request"], job.outputs["commit"]) == (pull["html_url"], pull["head"]["sha"])
    assert f"Closes #{issue}" in pull["body"]
    assert "test_a_slice_is_no_louse" in pull["body"]
    assert pull["html_url"] in job.summary

    (record,) = job.artifacts
    judged = json.loads((record / "result.json").read_text())["judgement"]["tree"]
    assert github.git("rev-parse", f"{pull['head']['ref']}^{{tree}}") == judged
    assert github.git("diff", "--name-only", "main", judged).split() == [MODULE, "test_slice.py"]
    published = "".join(file.read_text() for file in record.iterdir()) + pull["body"]
    assert KEY not in published
    assert TOKEN not in published

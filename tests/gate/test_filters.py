"""Files under a filter. Those of Git LFS are in `tests/workspace/test_lfs.py`."""

RULES = {".gitattributes": "*.env filter=git-crypt\n*.ipynb filter=nbstripout\n*.bin filter=lfs\n"}
WRITTEN = {"prod.env": "A=1\n", "notes.ipynb": "{}\n", "data.bin": "1\n", "plain.txt": "1\n"}


def test_an_agents_file_whose_filter_did_not_run_is_held_back_or_named(judge, monkeypatch):
    monkeypatch.setattr("bot.workspace.lfs.is_installed", lambda: False)

    findings = judge(RULES, test="true", from_sandbox=True)(WRITTEN).findings

    weights = {finding.subject: finding.weight for finding in findings if finding.kind == "unfiltered"}
    assert weights == {"prod.env": "fail", "data.bin": "fail", "notes.ipynb": "review"}


def test_a_persons_branch_has_been_through_their_own_filters(judge):
    findings = judge(RULES, test="true")({"prod.env": "Encrypted\n"}).findings

    assert "unfiltered" not in [finding.kind for finding in findings]

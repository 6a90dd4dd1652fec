"""Projects with no configuration: set-up, the linter and the second look are all on."""

import pytest

from tests.support.fixing import DONE, MEND, Scenario
from tests.support.model_server import call, calls, say
from tests.support.projects import BUGGY, FIXED, NEW_TEST, OLD_TEST, git, make_project

PLAIN = {
    "calc.py": BUGGY,
    "tests/test_calc.py": OLD_TEST,
    "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["."]\n\n[tool.ruff]\nline-length = 100\n',
}
FIX = calls(*MEND.calls, ("write", {"path": "tests/test_sum.py", "content": NEW_TEST}))
NO_DEFECT = say("I found no defect.")


@pytest.fixture
def unconfigured(greenpatch, tmp_path):
    return lambda files: Scenario(greenpatch, make_project(tmp_path / "plain", PLAIN | files))


def test_a_fix_passes_in_a_project_with_crlf_and_a_test_that_wants_a_clean_checkout(unconfigured):
    clean = (
        "import subprocess\n\n\ndef test_clean():\n"
        '    assert subprocess.check_output(["git", "status", "--porcelain", "-uno"]) == b""\n'
    )
    scenario = unconfigured({".gitattributes": "* text=auto eol=crlf\n", "tests/test_clean.py": clean})

    result = scenario([FIX, call("write", path="run.bat", content="a\r\n"), DONE, NO_DEFECT])

    assert (result["outcome"], result["verdict"], scenario.outcome["notes"]) == ("done", "pass", [])
    assert {command["kind"] for command in scenario.outcome["commands"]} == {"setup", "test", "lint"}
    assert git(scenario.project, "cat-file", "-s", f"{result['commit']}:run.bat") == "2"
    git(scenario.project, "switch", result["branch"])
    assert (scenario.project / "calc.py").read_bytes() == FIXED.replace("\n", "\r\n").encode()
    assert git(scenario.project, "status", "--short") == ""


def test_the_model_is_told_of_an_ignored_file_beside_a_passing_fix_but_not_of_the_checks_own(unconfigured):
    logging = 'open("tests.log", "w").close()\n'
    scenario = unconfigured({".gitignore": "*.log\n*.csv\n", "tests/conftest.py": logging})
    data = call("bash", command="python -m pytest -q; echo 1 > rates.csv")
    include = call("bash", command="echo '!rates.csv' >> .gitignore")

    result = scenario([FIX, data, DONE, include, DONE, NO_DEFECT])

    assert "rates.csv" in scenario.told(4)
    assert "title and summary again" in scenario.told(4)
    assert "tests.log" not in scenario.told(4)
    assert "rates.csv" in scenario.outcome["change"]["files"]
    assert result["outcome"] == "done"

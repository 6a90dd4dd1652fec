from pathlib import Path

import pytest

from bot.redaction import Redactor
from bot.run.secrets import known_secrets
from bot.settings import Settings
from tests.support.fixing import BREAK
from tests.support.model_server import call

SECRET = "dummy4Secret9value7that2is5long3enough8to6be1cut"


@pytest.mark.parametrize(
    ("name", "value", "text", "shown"),
    [
        ("DB_PASSWORD", "correct horse", "It is correct horse.", "It is [redacted]."),
        ("GH_PAT", SECRET, f"Using {SECRET}", "Using [redacted]"),
        ("HOOK", "https://h.example/T0a1b2c3d4e5f6", "To https://h.example/T0a1b2c3d4e5f6", "To [redacted]"),
        ("NODE_ENV", "development", "For development", "For development"),
        ("DJANGO_SETTINGS_MODULE", "site.settings", "In site.settings", "In site.settings"),
        (
            "DB",
            "pg://postgres:postgres@db",
            "pg://postgres:postgres@db postgres",
            "pg://[redacted]db postgres",
        ),
    ],
)
def test_a_passed_variable_is_secret_by_its_name_or_by_its_looks(name, value, text, shown):
    assert Redactor(known_secrets(Settings(pass_env=(name,)), {name: value}))(text) == shown


def test_the_login_in_a_proxys_address_is_secret():
    redactor = Redactor(known_secrets(Settings(), {"HTTPS_PROXY": "http://me:a-long-password@proxy:3128"}))
    assert redactor("http://me:a-long-password@proxy a-long-password") == "http://[redacted]proxy [redacted]"


def test_the_record_holds_no_secret_that_was_cut_in_two_or_packed_as_binary(scenario):
    command = 'printf "\\0$DEPLOY" > dump.bin; printf "\\0" > icon.bin; printf "%0270d$DEPLOY%0900d" 0 0'
    script = [BREAK, call("bash", command=command), call("hand_over", reason="Enough.")]

    result = scenario(script, "--pass-env", "DEPLOY", env={"DEPLOY": SECRET})

    record = {path.name: path.read_text() for path in Path(result["trajectory"]).parent.iterdir()}
    assert SECRET in scenario.told(3)
    assert [name for name, text in record.items() if SECRET[:12] in text] == []
    assert [f"b/{name}" in record["change.patch"] for name in ("calc.py", "icon.bin", "dump.bin")] == [
        True,
        True,
        False,
    ]

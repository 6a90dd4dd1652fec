import base64
import json
import string
import textwrap
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.redaction import MASK, Redactor

SECRET = 'dummy/secret+value "é" 0123456789?>'
NOISE = base64.b64encode(bytes(range(7, 250))).decode()
LETTERS = "".join(filter(str.isalnum, NOISE))
KEY_LINES = textwrap.wrap(NOISE, 64)
KEY = "\n".join(["-----BEGIN RSA " + "PRIVATE KEY-----", *KEY_LINES, "-----END RSA PRIVATE KEY-----"])
secrets = st.text(string.ascii_letters + string.digits + '/+-_%"\\é', min_size=16, max_size=120)


def test_a_known_value_is_masked_wherever_it_stands():
    redactor = Redactor([f"{SECRET}\n"])
    assert redactor(f"a={SECRET};b{SECRET}c") == f"a={MASK};b{MASK}c"
    assert redactor.find(SECRET) == ["a known secret"]


@pytest.mark.parametrize(
    "encoded",
    [
        SECRET.encode().hex(),
        SECRET.encode().hex(" ").upper(),
        quote(SECRET),
        quote(SECRET, safe=""),
        quote_plus(SECRET),
        json.dumps(SECRET)[1:-1],
        json.dumps(SECRET, ensure_ascii=False)[1:-1].replace("/", "\\/"),
        base64.b64encode(SECRET.encode()).decode(),
    ],
)
def test_plain_encodings_are_masked(encoded):
    assert Redactor([SECRET])(f"<{encoded}>") == f"<{MASK}>"
    assert Redactor([SECRET]).find(encoded) == ["a known secret, encoded"]


def test_a_colour_code_inside_a_secret_does_not_hide_it():
    redactor = Redactor([SECRET])
    assert redactor(f"a=\x1b[01;31m\x1b[K{SECRET[:5]}\x1b[m\x1b[K{SECRET[5:]};") == f"a={MASK};"
    assert redactor("\x1b[31mred\x1b[m") == "\x1b[31mred\x1b[m"


@given(secrets, st.binary(max_size=80), st.binary(max_size=80))
def test_base64_is_masked_at_any_alignment_and_when_wrapped(secret, before, after):
    for encode in (base64.encodebytes, base64.urlsafe_b64encode):
        left = Redactor([secret])(encode(before + secret.encode() + after).decode())
        assert MASK in left
        assert len("".join(left.replace(MASK, "").split())) <= (len(before) + len(after)) * 4 / 3 + 6


@given(st.lists(secrets, min_size=1, max_size=3), st.lists(st.text(), min_size=3, max_size=3))
def test_no_known_value_survives(values, fillers):
    redactor = Redactor(values)
    left = redactor("".join(value + filler for value, filler in zip(values, fillers, strict=False)))
    assert redactor.find(left) == []
    assert not any(value in left for value in values)


def test_values_that_overlap_leave_nothing_of_either():
    assert Redactor(["first-shared-part", "shared-part-second"])("(first-shared-part-second)") == f"({MASK})"


def test_one_line_of_a_known_key_is_masked_but_its_armour_is_no_secret():
    redactor = Redactor([KEY])
    assert redactor(f"+{KEY_LINES[2]}\n") == f"+{MASK}\n"
    assert redactor.find(KEY.splitlines()[0]) == []


@pytest.mark.parametrize(
    "written",
    [
        KEY,
        KEY.replace("\n", "\r\n"),
        KEY.replace("\n", "\n+  "),
        KEY.replace("\n", "\n-"),
        json.dumps(KEY)[1:-1],
    ],
)
def test_an_unknown_private_key_is_masked_whole(written):
    assert Redactor()(f"key: {written} end") == f"key: {MASK} end"


@pytest.mark.parametrize(
    ("token", "kind"),
    [
        ("ghp_" + LETTERS[:36], "a GitHub token"),
        (f"ghs_123456_eyJ{LETTERS[:30]}.{LETTERS[:140]}.{LETTERS[:170]}-_{LETTERS[:170]}", "a GitHub token"),
        (f"github_pat_{LETTERS[:22]}_{LETTERS[:59]}", "a GitHub token"),
        ("sk-ant-api03-" + LETTERS[:95], "an Anthropic key"),
        ("sk-proj-" + LETTERS[:156], "an OpenAI key"),
        ("sk-or-v1-" + "0f" * 32, "an OpenRouter key"),
        ("AKIA" + "Q2W3E4R5T6Y7UIOP", "an AWS access key"),
        ("AIzaSy" + LETTERS[:33], "a Google API key"),
        ("glpat-" + LETTERS[:20], "a GitLab token"),
        ("xoxb-" + "1234567890-" + LETTERS[:24], "a Slack token"),
        ("sk_live_" + LETTERS[:24], "a Stripe key"),
        ("npm_" + LETTERS[:36], "an npm token"),
        ("pypi-AgE" + LETTERS[:90], "a PyPI token"),
    ],
)
def test_token_shapes_are_masked_without_being_known(token, kind):
    assert Redactor()(f'token = "{token}"') == f'token = "{MASK}"'
    assert Redactor().find(f"{token} {token}") == [kind]


@pytest.mark.parametrize(
    "harmless",
    [
        "ghp_" + "x" * 36,
        "AKIAIOSFODNN7EXAMPLE",
        "task-ant-colony-optimisation-with-a-very-long-branch-name",
        "npm_config_registry npm_package_dependencies_typescript_eslint_parser",
        'if text.startswith("-----BEGIN RSA PRIVATE KEY-----"):',
        f"sha512-{NOISE}AKIA{'Q' * 16}{NOISE}",
        "lone \ud800 surrogate \udcff",
    ],
)
def test_ordinary_text_raises_no_alarm(harmless):
    assert Redactor([SECRET]).find(harmless) == []
    assert Redactor([SECRET])(harmless) == harmless


def test_dummy_values_do_not_shred_text():
    assert Redactor(["", " " * 9, "x", "test", "ollama"])("next test of ollama") == "next test of ollama"


def test_a_value_that_is_not_valid_text_is_masked_too():
    assert Redactor(["dummy-\udcff-value"])("a dummy-\udcff-value") == f"a {MASK}"


def test_values_may_be_added_while_other_threads_redact():
    redactor = Redactor()

    def add_and_redact(number):
        redactor.add(f"dummy-{number:03}-value")
        return redactor(f"dummy-{number:03}-value")

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(add_and_redact, range(100))) == {MASK}


@pytest.mark.parametrize(
    "sample",
    [
        "ghp_" + "a" * 36,
        "ghp_" + string.digits + string.ascii_lowercase,
        "ghp_" + "deadbeef" * 5,
        "ghp_thisIsAFakeTokenThatOpensNoDoorAtAll",
        "AKIA" + "ABCDEFGHIJKLMNOP",
        "sk-ant-api03-" + "0" * 40,
        "postgres",
        "Password123!",
        "guest:guest@",
        "http://127.0.0.1:8080/auth",
    ],
)
def test_a_sample_is_masked_in_a_log_but_not_in_a_change_or_for_the_model(sample):
    redactor, text = (
        Redactor(["postgres", "Password123!", "guest:guest@", "http://127.0.0.1:8080/auth"]),
        f"<{sample}>",
    )
    assert redactor(text) == f"<{MASK}>"
    assert redactor.withhold(text, "") == redactor.for_model(text) == text


@pytest.mark.parametrize("password", ["mysecretpassword", "postgres_password", "SuperSecretPassword"])
def test_stock_words_make_no_password_real(password):
    assert [secret.real for secret in Redactor([password]).added(password, "")] == [False]


@pytest.mark.parametrize(
    "password",
    ["Summer2024!", "secret2024", "secret_xK9mQ2vL", "qzkxwplmvbrtsdf", "839201746653", "me:hunter2x@"],
)
def test_a_short_password_that_nobody_writes_by_chance_is_real(password):
    assert Redactor([password]).withhold(f"<{password}>", "") == f"<{MASK}>"


def test_a_weak_password_does_not_shred_longer_words():
    assert Redactor(["postgres"])("postgresql -ppostgres") == f"postgresql -p{MASK}"


@pytest.mark.parametrize(
    "real", [SECRET, "xK9mQ2vL", "ghp_" + LETTERS[:36], "AKIA" + "Q2W3E4R5T6Y7UIOP", KEY]
)
def test_a_real_secret_is_withheld_only_where_it_is_new(real):
    redactor, new = Redactor([SECRET, "xK9mQ2vL"]), f"\0\udcff\x1b[m\r\n'{real}'\r\n"
    assert redactor.withhold(new, "old") == redactor.for_model(new) == new.replace(real, MASK)
    assert redactor.withhold(new, f"key = {real}".replace("\n", "\n  ")) == new


def test_a_secret_is_not_old_for_being_spelt_out_in_old_letters():
    assert Redactor(["xK9mQ2vL"]).withhold("\n".join("xK9mQ2vL"), "L v 2 Q m 9 K x") == MASK

import json

import pytest
import yaml

from bot.errors import InputError
from bot.settings import INPUTS_VARIABLE, MAX_CONFIG_BYTES, Settings, hyphenated, load, scope, with_file
from tests.support import reference

NONE_SET = load({}, {})
FILE = 'test = """\nmake unit\nmake slow\n"""\nlint = ["ruff check"]\nmax_cost_usd = 1.5\neffort = "high"\n'


def from_file(text, operator=NONE_SET):
    return with_file(operator, text.encode())


def inputs(**given):
    return {INPUTS_VARIABLE: json.dumps({hyphenated(name): value for name, value in given.items()})}


def test_the_defaults_are_the_documented_limits():
    assert (NONE_SET.max_iterations, NONE_SET.max_minutes, NONE_SET.max_cost_usd) == (100, 30, 3)
    assert (NONE_SET.sandbox, NONE_SET.network, NONE_SET.test) == ("auto", (), None)


@pytest.mark.parametrize(
    ("flag", "given", "variable", "expected"),
    [("1", "2", "3", 1), (None, "2", "3", 2), (None, "", "3", 3), ("", " ", "", 4)],
)
def test_flags_beat_inputs_which_beat_variables_which_beat_the_file(flag, given, variable, expected):
    environ = inputs(max_iterations=given) | {"GREENPATCH_MAX_ITERATIONS": variable}
    operator = load({"max_iterations": flag}, environ)
    assert from_file("max_iterations = 4", operator).max_iterations == expected


def test_an_operator_who_sets_the_default_value_still_beats_the_file():
    assert from_file("max_cost_usd = 50", load({"max_cost_usd": "3"}, {})).max_cost_usd == 3


def test_the_file_leaves_the_operators_other_settings_as_they_are():
    operator = load({"price": "2,10", "test": "none", "network": "a.org, b.org"}, inputs(api_key="sk-secret"))
    both = from_file("attempts = 2", operator)
    assert both.model_dump() == operator.model_dump() | {"attempts": 2}


def test_variables_without_the_prefix_are_not_settings():
    assert load({}, {"MODEL": "chat:x", "TEST": "true", "SANDBOX": "none"}) == NONE_SET


@pytest.mark.parametrize("name", [name for name in Settings.model_fields if scope(name)])
def test_the_file_cannot_set_what_is_the_operators(name):
    with pytest.raises(InputError, match=f"operator's alone.*GREENPATCH_{name.upper()}"):
        from_file(f'{hyphenated(name).upper()} = "none"')


def test_all_that_moves_a_secret_or_weakens_isolation_is_the_operators():
    names = (
        "model",
        "base_url",
        "api_key",
        "price",
        "sandbox",
        "network",
        "pass_env",
        "mcp_servers",
        "label",
    )
    assert [name for name in names if not scope(name)] == []


@pytest.mark.parametrize(
    ("act", "origin"),
    [
        (lambda: load({"max_minutes": "soon"}, {}), "the flag --max-minutes"),
        (lambda: load({}, inputs(max_minutes="soon")), "the action input max-minutes"),
        (lambda: load({}, {"GREENPATCH_MAX_MINUTES": "soon"}), "the variable GREENPATCH_MAX_MINUTES"),
        (lambda: from_file('max_minutes = "soon"'), ".github/greenpatch.toml"),
        (lambda: from_file('max_minutes = "soon"', load({"max_minutes": 1}, {})), ".github/greenpatch.toml"),
    ],
)
def test_a_wrong_value_names_the_setting_and_its_origin(act, origin):
    with pytest.raises(InputError, match=f"`max_minutes` = 'soon', from {origin}, is wrong"):
        act()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("max_cost_usd", value) for value in ("-1", "nan", "inf", "1,50")],
        *[("max_iterations", value) for value in ("0", "1.5")],
        *[("price", value) for value in ("2", "2,x", "-1,1", "1,2,3")],
        *[("max_minutes", "0"), ("sandbox", "docker"), ("base_url", "example.org"), ("second_look", "maybe")],
    ],
)
def test_values_that_cannot_hold_are_refused(name, value):
    with pytest.raises(InputError, match=f"`{name}`"):
        load({name: value}, {})


@pytest.mark.parametrize(
    "line",
    ["max_cost_usd = true", "max_iterations = true", "test = 1", "test = [1]", "[test]", "goal = 2027-01-01"],
)
def test_a_value_of_another_type_is_not_guessed_at(line):
    with pytest.raises(InputError, match=r"from \.github/greenpatch.toml, is wrong"):
        from_file(line)


def test_an_error_shows_no_login_that_is_part_of_an_address():
    with pytest.raises(InputError, match="`base_url`") as caught:
        load({"base_url": "htps://me:hunter2@example.org/v1"}, {})
    assert "hunter2" not in str(caught.value)


def test_secrets_stay_out_of_the_settings_text():
    assert "sk-secret" not in repr(load({}, inputs(api_key="sk-secret", github_token="sk-secret")))


@pytest.mark.parametrize("text", ['{"api-key": "sk-secret"', '["sk-secret"]'])
def test_inputs_that_are_no_json_object_are_refused_unquoted(text):
    with pytest.raises(InputError, match=f"^{INPUTS_VARIABLE} is not a JSON object.$"):
        load({}, {INPUTS_VARIABLE: text})


@pytest.mark.parametrize(
    ("key", "nearest"), [("tests", "test"), ("max-cost", "max_cost_usd"), ("Lnt", "lint")]
)
def test_an_unknown_key_gets_the_nearest_name(key, nearest):
    with pytest.raises(InputError, match=f"`{key}` .* Did you mean `{nearest}`"):
        from_file(f"{key} = 1")


def test_a_table_heading_is_refused_with_the_remedy():
    with pytest.raises(InputError, match=r"Remove the heading `\[tool\]`"):
        from_file('[tool.greenpatch]\ntest = "make"')


@pytest.mark.parametrize(
    "text",
    [
        FILE,
        FILE.replace("\n", "\r\n"),
        f"\ufeff{FILE}",
        FILE.replace("max_cost_usd", "Max-Cost-USD").replace("high", " HIGH "),
        FILE.replace("1.5", '"1.5"').replace('["ruff check"]', '"ruff check"') + 'goal = " "',
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(text):
    read = from_file(text)
    assert (read.test, read.lint) == (("make unit", "make slow"), ("ruff check",))
    assert (read.max_cost_usd, read.effort, read.goal) == (1.5, "high", None)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"test = make", "not valid TOML.*line 1"),
        ('test = "make"'.encode("utf-16"), "UTF-8"),
        (b"test = " + b"[" * 100_000, "not valid TOML"),
        (b"max_minutes = 1\nmax-minutes = 2", "set twice"),
        ('deny = "bash(git\N{NO-BREAK SPACE}push*)"'.encode(), "no-break space"),
        (b"#" * (MAX_CONFIG_BYTES + 1), "larger than"),
    ],
    ids=["unquoted", "utf-16", "nested", "twice", "pasted", "huge"],
)
def test_a_file_that_cannot_be_read_says_why(content, cause):
    with pytest.raises(InputError, match=cause):
        with_file(NONE_SET, content)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ('"None"', ()),
        ("[]", ()),
        ('""', None),
        ('" "', None),
        ('["a\\nb"]', ("a\nb",)),
        ('"a\\nb"', ("a", "b")),
    ],
)
def test_commands(value, expected):
    assert from_file(f"test = {value}").test == expected


@pytest.mark.parametrize("name", reference.GENERATED)
def test_the_action_and_the_reference_page_follow_the_settings(name):
    assert (reference.ROOT / name).read_text("utf-8") == reference.expected(name), reference.__doc__


def test_every_setting_is_an_input_without_a_default():
    declared = yaml.safe_load((reference.ROOT / "action.yml").read_bytes())["inputs"]
    assert {name: list(fields) for name, fields in declared.items()} == {
        hyphenated(name): ["description"] for name in Settings.model_fields
    }

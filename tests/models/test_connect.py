"""Which model, at which address, with which key and at what price. Nothing here sends past loopback."""

import subprocess
import sys

import pytest

from bot.errors import InputError
from bot.models.chat import Chat
from bot.models.connect import connect, keys
from bot.models.families import family
from bot.models.messages import Conversation, Usage
from bot.models.model import ModelError
from bot.models.providers import full_name, main_model, route
from bot.settings import load
from tests.models.talk import Talk, model_for
from tests.support.model_server import KEY, ModelServer, say

BOTH = {"ANTHROPIC_API_KEY": "dummy-anthropic", "OPENAI_API_KEY": "dummy-openai"}
LOCAL = "http://127.0.0.1:8080/v1"


def model(name=None, /, environ=BOTH, **settings):
    return connect(load(settings, {}), name, environ=environ)


def routed(name=None, /, environ=BOTH, **given):
    settings = load(given, {})
    return route(full_name(name) if name else main_model(settings, environ), settings, environ)


@pytest.mark.parametrize(
    ("environ", "settings", "name"),
    [
        (BOTH, {}, "anthropic:claude-sonnet-5-6"),
        (BOTH | {"ANTHROPIC_API_KEY": " "}, {}, "openai:gpt-6.2-sol"),
        ({}, {"api_key": "sk-ant-dummy\r\n"}, "anthropic:claude-sonnet-5-6"),
        (BOTH, {"api_key": "sk-proj-dummy"}, "openai:gpt-6.2-sol"),
        ({}, {"model": " Ollama: Qwen3:8b"}, "ollama:Qwen3:8b"),
    ],
)
def test_the_model_follows_the_key(environ, settings, name):
    assert routed(environ=environ, **settings).name == name


@pytest.mark.parametrize(
    ("environ", "settings", "message"),
    [
        ({}, {}, "Set ANTHROPIC_API_KEY or OPENAI_API_KEY"),
        (BOTH, {"api_key": "sk-dummy"}, "does not show whose it is"),
        ({"GEMINI_API_KEY": "dummy"}, {}, "Set `model` to gemini:NAME"),
        (BOTH, {"model": "antropic:claude"}, "Did you mean anthropic:claude"),
        (BOTH, {"model": "gpt-6.2-sol"}, "is not PROVIDER:NAME"),
        (BOTH, {"model": "chat:x"}, "needs `base_url`"),
        (BOTH, {"model": "deepseek:x"}, "the `api_key` setting or the variable DEEPSEEK_API_KEY"),
        (BOTH, {"model": "openai:x", "api_key": "sk-ant-dummy"}, "is for anthropic, so it is not sent"),
        (BOTH, {"model": "openai:x", "api_key": "dummy\nkey"}, "line break"),
        (BOTH, {"model": "openai:x", "api_key": "“dummy”"}, "a character that no key has"),
        (BOTH, {"model": "chat:x", "base_url": "http://localhost:port"}, "`base_url` has a host or a port"),
        (BOTH | {"ANTHROPIC_WORKSPACE_ID": "a\nb"}, {}, "not the id of a workspace"),
        (BOTH, {"model": "openai:unheard-of"}, "set `price`"),
        (BOTH, {"model": "chat:gpt-6.2-sol", "base_url": LOCAL}, "set `price`"),
    ],
)
def test_settings_that_cannot_work_are_refused_with_the_remedy(environ, settings, message):
    with pytest.raises(InputError, match=message) as caught:
        model(environ=environ, **settings)
    assert "dummy" not in str(caught.value)


def test_a_workspace_is_named_to_anthropic_alone_and_only_if_it_is_set():
    environ = BOTH | {"ANTHROPIC_WORKSPACE_ID": "wrkspc_01AB"}

    assert routed(environ=environ).headers["anthropic-workspace-id"] == "wrkspc_01AB"
    assert "anthropic-workspace-id" not in routed().headers | routed("openai:x", environ=environ).headers


def test_another_provider_gets_neither_the_address_nor_the_key():
    settings = {"model": "chat:local", "base_url": LOCAL, "api_key": "dummy-local"}
    same, other = routed("chat:small", **settings), routed("openai:gpt-6-luna", **settings)

    assert (same.url, same.key) == (LOCAL, "dummy-local")
    assert (other.url, other.key) == ("https://api.openai.com/v1", "dummy-openai")


def test_a_known_host_gets_its_own_key_whatever_the_format():
    settings = {"model": "openai:x", "base_url": "https://OpenRouter.ai./api/v1"}

    assert routed(environ=BOTH | {"OPENROUTER_API_KEY": "dummy-router"}, **settings).key == "dummy-router"
    with pytest.raises(InputError, match="OPENROUTER_API_KEY"):
        routed(**settings)


@pytest.mark.parametrize(
    ("name", "key", "url"),
    [
        ("anthropic:kimi", "sk-ant-dummy", "https://api.moonshot.ai/anthropic"),
        ("anthropic:glm", "sk-ant-dummy", "https://api.z.ai/api/anthropic"),
        ("anthropic:qwen", "sk-ant-dummy", "https://dashscope-intl.aliyuncs.com/apps/anthropic"),
        ("anthropic:claude", "sk-ant-dummy", "https://bedrock-mantle.us-east-1.api.aws/anthropic"),
        ("openai:x", "sk-proj-dummy", "https://API.groq.com./openai/v1"),
        ("openai:x", "sk-dummyT3BlbkFJdummy", "https://api.mistral.ai/v1"),
        ("openai:x", "AQ.dummy", None),
        ("openai:x", "gsk_dummy", None),
    ],
)
def test_a_vendors_key_goes_to_no_other_vendor(name, key, url):
    variable = f"{name.partition(':')[0].upper()}_API_KEY"
    with pytest.raises(InputError, match=rf"{variable} is for \w+, so it is not sent"):
        routed(environ={variable: key}, model=name, base_url=url)


@pytest.mark.parametrize(
    ("key", "url"),
    [
        ("sk-ant-dummy", "https://gateway.example/anthropic"),
        ("sk-ant-dummy", "https://gateway.ai.cloudflare.com/v1/me/main/anthropic"),
        ("sk-ant-dummy", "https://quiz.ai"),
        ("sk-dummy", "https://api.moonshot.ai/anthropic"),
    ],
)
def test_a_gateway_gets_any_key_and_a_vendor_one_that_may_be_its_own(key, url):
    assert routed(environ={"ANTHROPIC_API_KEY": key}, base_url=url).key == key


def test_a_key_that_was_set_for_another_address_is_not_sent_to_the_default_one():
    environ = {"OPENAI_API_KEY": "sk-dummy", "OPENAI_BASE_URL": LOCAL}
    with pytest.raises(InputError, match="Set `base_url` to that address"):
        routed(environ=environ)

    assert routed(environ=environ, base_url=LOCAL).url == LOCAL
    assert routed(environ=environ | {"OPENAI_API_KEY": "sk-proj-dummy"}).host == "api.openai.com"


def test_chat_needs_no_key_and_takes_no_providers():
    with ModelServer([say("Done.")], key="") as server:
        Talk(model(model="chat:x", base_url=f"{server.url}/v1", price="0,0")).say()

    assert "authorization" not in server.requests[0].headers


def test_a_rejected_key_names_the_variable_that_it_came_from():
    with ModelServer() as server, pytest.raises(ModelError, match="the variable ANTHROPIC_API_KEY"):
        Talk(model(base_url=f"{server.url}/v1", price="2,10")).say()


def test_azure_has_its_own_header():
    with ModelServer([say("Done.")]) as server:
        Talk(model_for(server, "openai", model="azure:my-deployment")).say()
    by_host = routed(model="openai:x", base_url="https://me.openai.azure.com/openai/v1", api_key="dummy")

    assert server.requests[0].headers["api-key"] == KEY
    assert by_host.headers == {"api-key": "dummy"}


@pytest.mark.parametrize(
    ("settings", "fields"),
    [
        ({"model": "chat:gpt-4o", "base_url": "https://api.openai.com/v1"}, {"max_completion_tokens"}),
        ({"model": "deepseek:deepseek-v4-pro"}, {"max_tokens"}),
        ({"model": "openrouter:anthropic/claude-sonnet-5.6"}, {"max_tokens", "cache_control"}),
    ],
)
def test_chat_fields_suit_the_server(settings, fields):
    wire = Chat(routed(api_key="dummy", **settings), family("any"), None)

    assert set(wire.fields(Conversation("", ()), 100)) == fields | {"stream_options"}


def test_an_older_model_is_sent_nothing_that_it_rejects():
    warnings = []
    with ModelServer([say("Done.")]) as server:
        settings = load({"model": "anthropic:claude-haiku-4-5", "effort": "high"}, server.env())
        Talk(connect(settings, environ={}, warn=warnings.append)).say(max_tokens=100_000)

    assert not {"thinking", "output_config"} & set(server.requests[0].body)
    assert server.requests[0].max_tokens == 64_000
    assert warnings == ["anthropic:claude-haiku-4-5 takes no `effort`, so none is sent."]


@pytest.mark.parametrize(
    ("settings", "warning"),
    [
        ({"model": "ollama:x"}, "OLLAMA_CONTEXT_LENGTH=32000"),
        ({"base_url": "http://gateway.example", "price": "1,1"}, "gateway.example unencrypted"),
    ],
)
def test_silent_risks_are_announced(settings, warning):
    warnings = []
    connect(load(settings, {}), environ=BOTH, warn=warnings.append)

    assert [warning in each for each in warnings] == [True]


def test_every_key_in_sight_is_listed():
    assert keys(load({"api_key": "dummy-given"}, {}), BOTH) == ["dummy-given", *BOTH.values()]


@pytest.mark.parametrize(
    ("settings", "usage", "usd"),
    [
        ({}, Usage(100_000, 1000, 80_000, 10_000), 0.02 + 0.008 + 0.025 + 0.01),
        ({"model": "anthropic:claude-haiku-5-5"}, Usage(100_000, 0), 0.01),
        ({"model": "anthropic:claude-haiku-5-5"}, Usage(200_000, 0), 0.1),
        ({"model": "openai:gpt-6.2-sol"}, Usage(300_000, 1000), 1.2 + 0.015),
        ({"model": "ollama:x"}, Usage(100_000, 1000), 0),
        ({"price": "1,10"}, Usage(100_000, 1000, 80_000, 10_000), 0.1 + 0.0025 + 0.01),
        ({"price": "0,0"}, Usage(100_000, 1000, billed_usd=0.5), 0.5),
    ],
)
def test_prices(settings, usage, usd):
    assert model(**settings).cost(usage) == pytest.approx(usd)


def test_writing_to_the_cache_never_costs_less_than_plain_input():
    gemini = model(model="openrouter:google/gemini-2.5-pro", api_key="dummy")

    assert gemini.cost(Usage(9000, 0, cache_write_tokens=9000)) == gemini.cost(Usage(9000, 0)) > 0


def test_a_free_main_model_does_not_make_another_free():
    free = {"model": "anthropic:local", "price": "0,0", "context_window": 8000}
    paid = model("openai:gpt-6.2-sol", **free)

    assert (paid.cost(Usage(1000, 0)), paid.window) == (0.002, 1_050_000)
    assert model("anthropic:claude-opus-5-6", **free).cost(Usage(1000, 0)) == 0.004
    assert model("anthropic:small", **free).cost(Usage(1000, 0)) == 0
    assert model(**free).window == 8000


def test_with_a_price_nothing_heavy_is_loaded():
    program = (
        "import sys; from bot.models.connect import connect; from bot.settings import load;"
        "connect(load({'model': 'ollama:x', 'price': '1,1'}));"
        "print(*{'httpx', 'genai_prices', 'rich', 'click', 'pygments'} & set(sys.modules))"
    )

    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "httpx\n"

import pytest

from bot.agent.answers import weigh
from bot.models.messages import Conversation, Reply, ToolSpec

TOOLS = (
    ToolSpec("bash", "", {"properties": {"command": {}, "timeout": {}}}),
    ToolSpec("read", "", {"properties": {"path": {}}}),
    ToolSpec("check", "", {}),
)
CALL = '{"name": "bash", "arguments": {"command": "ls"}}'


def weight(text, tools=TOOLS):
    return weigh(Reply(text), Conversation("", tools))


@pytest.mark.parametrize(
    "text",
    [
        "...",
        "<|im_end|>",
        "</s>",
        "```\n```",
        CALL,
        f"```json\n{CALL}\n```",
        f"First the files.\n\n```json\n{CALL}\n```",
        f"<tool_call>\n{CALL}",
        'First the files.\n<tool_call>\n{"name": "ba',
        '{"arguments": {}, "name": "check"}',
        '{"tool": "bash", "command": "ls"}',
        '<invoke name="bash">\n<parameter name="command">ls</parameter>\n</invoke>',
        '<\uff5cDSML\uff5cfunction_calls>\n<\uff5cDSML\uff5cinvoke name="check">now',
        "<function=bash>\n<parameter=command>\nls",
        "<bash>\n<command>ls</command>\n</bash>",
        "<|tool_call_begin|>check<|tool_call_end|>",
        '[TOOL_CALLS]bash[ARGS]{"command": "ls"}',
        'to=functions.bash<|message|>{"command":"ls"}',
        'Action: bash\nAction Input: {"command": "ls"}',
        '[read(path="calc.py")]',
        'bash(command="ls")',
    ],
)
def test_markup_and_calls_are_no_answer(text):
    assert weight(text) == "nothing"


@pytest.mark.parametrize(
    "text",
    [
        "Now let me update the other caller.",
        "That is the cause. Next, I'll mend `calc.add`.",
        "The test still fails, so I need to look at calc.py",
        "Jetzt der zweite Aufrufer:",
        f"The model sends\n\n```json\n{CALL}\n```\n\nand the parser reads it.",
    ],
)
def test_prose_that_seems_unfinished_is_doubted(text):
    assert weight(text) == "doubtful"


@pytest.mark.parametrize(
    "text",
    [
        "Done.",
        "42",
        "`<div>`",
        "```html\n<br>\n```",
        '{"name": "greenpatch"}',
        "<answer>Mend add</answer>",
        "The line is\n\n    def add(a, b):",
        "The line is `def add(a, b):`",
        "Mend add\n\nThe sign was wrong :bug:",
        "<tool_call> is the tag that the parser looks for.",
        "Strip a trailing </tool_call>",
        f"It sends `{CALL}`",
        "Let read(path=None) take a folder (#12)",
        "It is\n\n```python\ndef read(path: str):\n    return os.read(path=path)\n```",
        "Run this:\n\n```bash\npytest --timeout=3\n```",
        "Let me explain. It subtracts.",
        "It adds now. Let me know if you want more.",
    ],
)
def test_an_answer_counts_at_once(text):
    assert weight(text) == "answer"


def test_notes_for_a_fresh_start_may_look_ahead_and_quote_calls():
    assert weight(f"It ran {CALL}\n\nNext I will mend add.", tools=()) == "answer"

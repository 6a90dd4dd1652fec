"""The three wire formats as their servers see them: what they reject, and how they stream a reply."""

from tests.support.wires.chat import Chat
from tests.support.wires.messages import Messages
from tests.support.wires.responses import Responses

WIRES = {"anthropic": Messages(), "openai": Responses(), "chat": Chat()}

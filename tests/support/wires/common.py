"""What the three formats have in common on the server's side."""

import hashlib
import json
import re
from dataclasses import dataclass

IMAGE_BYTES = 4000
"""An image counts as this much text, whatever its size."""


class Rejected(Exception):
    def __init__(self, message, status=400, code=None):
        super().__init__(message)
        self.status, self.code = status, code


def require(condition, message, status=400):
    if not condition:
        raise Rejected(message, status)


@dataclass(frozen=True)
class Answer:
    """A turn as it goes out: `calls` are (id, name, arguments in JSON), and `usage` may be None."""

    model: str
    thinking: str
    signature: str
    text: str
    calls: list
    stop: str
    usage: object


def prefixes(parts):
    """For each prefix of a request, the empty one first: its digest and its size in tokens."""
    digest, size = hashlib.sha256(), 0
    found = [(digest.hexdigest(), 0)]
    for part in parts:
        text = json.dumps(part, ensure_ascii=False, separators=(",", ":"), sort_keys=True)
        try:
            data = text.encode()
        except UnicodeEncodeError:
            raise Rejected("The request body is not valid JSON: no low surrogate in string") from None
        digest.update(data)
        without_images, images = re.subn(rb'(?:"data":"|;base64,)[A-Za-z0-9+/=]+"', b"", data)
        size += len(without_images) + images * IMAGE_BYTES
        found.append((digest.hexdigest(), size // 4))
    return found


def texts(content):
    if isinstance(content, list):
        return [text for part in content for text in texts(part.get("text") or part.get("content"))]
    return [content] if content else []


def pieces(text):
    middle = len(text) // 2
    return [piece for piece in (text[:middle], text[middle:]) if piece]


def check_names(names):
    for name in names:
        require(
            re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name), f"The tool name {name!r} does not match the pattern"
        )


def check_answers(waiting, answered):
    require(not set(answered) - set(waiting), f"Tool results without a call: {set(answered) - set(waiting)}")
    require(sorted(waiting) == sorted(answered), f"Each tool call needs one result: {waiting}")


class Wire:
    def tools(self, body):
        return [tool["name"] for tool in body.get("tools", [])]

    def parts(self, body):
        """What is cached and signed, in order: the tools and system prompt, then each message."""
        return [[body.get("tools"), texts(body.get("system"))], *self.messages(body)]

    def messages(self, body):
        return body["messages"]

    def said(self, body):
        """The request as (role, text) pairs."""
        return [(each["role"], "\n".join(texts(each.get("content")))) for each in self.messages(body)]

    def check(self, body, digests, signed):
        require(not set(body) - self.fields, f"Unsupported parameters: {sorted(set(body) - self.fields)}")
        require(body.get("model") and body.get("stream") is True, "The stand-in needs `model` and `stream`")
        require(self.messages(body), "At least one message is required")
        require(body.get("tools") != [], "`tools` must not be empty")
        check_names(names := self.tools(body))
        require(len(set(names)) == len(names), "Tool names must be unique")
        self.check_messages(body, digests, signed)

    def error(self, status, message, code=None):
        kind = (
            "invalid_request_error"
            if status < 429
            else "rate_limit_error"
            if status < 500
            else "server_error"
        )
        return {"error": {"message": message, "type": kind, "param": None, "code": code}}

    def overflow(self, tokens, window):
        message = f"This model's maximum context length is {window} tokens, but {tokens} were requested."
        return Rejected(message, code="context_length_exceeded")


def signature(prefix, thinking):
    return hashlib.sha256(json.dumps([prefix, thinking]).encode()).hexdigest()


def server_sent(event):
    if isinstance(event, str):
        return f"data: {event}\n\n".encode()
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event, ensure_ascii=False)}\n\n".encode(errors="backslashreplace")

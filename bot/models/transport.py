"""Requests to a provider, which the deadline can interrupt at any point."""

import json
import ssl
import threading
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import Any, TypeVar

import httpx
from httpx_sse import EventSource

from bot import __version__
from bot.deadline import POLL_S, Deadline
from bot.errors import InputError
from bot.models.failures import classify, quote
from bot.models.messages import Json, Reply
from bot.models.model import ModelError, TransientError, Unreadable
from bot.models.wire import DONE, StreamFailed, Wire

HEADERS = {"content-type": "application/json", "user-agent": f"greenpatch/{__version__}"}
TIMEOUT = httpx.Timeout(300, connect=15)
KEEP_ALIVE_S = 120
MAX_STREAM_BYTES = 100_000_000
"""Above the longest reply sent a token an event, with some 300 bytes around each."""
MAX_ERROR_BYTES = 65_536
EVENT_STREAM = "text/event-stream"
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)
"""What reading JSON of the wrong shape raises."""

T = TypeVar("T")


@dataclass
class _Meter:
    """Measures a reply as it arrives, for the bill of an attempt that fails."""

    wire: Wire
    written: int = 0

    def count(self, event: Json) -> Json:
        self.written += sum(len(ascii(part)) for part in self.wire.output_in(event) if part)
        return event


class Transport:
    """Thread-safe. Keeps its connections for as long as it lives, and follows no redirect."""

    def __init__(self, wire: Wire) -> None:
        route = wire.route
        self._route, self._wire = route, wire
        try:
            self._url = httpx.URL(route.endpoint(wire.endpoint))
            self._client = httpx.Client(
                headers=HEADERS | route.headers,
                verify=_tls_context(self._url),
                timeout=TIMEOUT,
                limits=httpx.Limits(keepalive_expiry=KEEP_ALIVE_S),
            )
        except (httpx.InvalidURL, ValueError, ImportError, OSError) as error:
            reason = quote(route, str(error))
            raise InputError(f"`base_url`, the proxy or SSL_CERT_FILE cannot be used: {reason}") from None
        weakref.finalize(self, self._client.close)

    def post(self, body: bytes, deadline: Deadline) -> Reply:
        reply: Reply = _interruptibly(partial(self._stream, body), deadline)
        return reply

    def get(self, endpoint: str, deadline: Deadline) -> Any:
        """The JSON at an endpoint that costs nothing."""
        return _interruptibly(partial(self._fetch, endpoint), deadline)

    def _stream(self, body: bytes, deadline: Deadline, reply: Future[Reply]) -> None:
        meter = _Meter(self._wire)
        try:
            with self._client.stream("POST", self._url, content=body) as response:
                chunks = _bounded(response.iter_bytes(), deadline)
                reply.set_result(self._wire.read(map(meter.count, self._events(response, chunks))))
                for _ in chunks:
                    pass
        except Exception as error:
            if not reply.done():
                reply.set_exception(self._explain(error, meter.written))

    def _fetch(self, endpoint: str, deadline: Deadline, found: Future[Any]) -> None:
        try:
            with self._client.stream("GET", self._route.endpoint(endpoint)) as response:
                content = b"".join(_bounded(response.raise_for_status().iter_bytes(), deadline))
            found.set_result(json.loads(content))
        except Exception as error:
            found.set_exception(self._explain(error, 0))

    def _events(self, response: httpx.Response, chunks: Iterator[bytes]) -> Iterator[Json]:
        """Some gateways ignore `stream`, and send the reply whole."""
        if response.status_code == 200 and EVENT_STREAM in response.headers.get("content-type", "").lower():
            return events(chunks)
        start = bytes(islice(rest := chain.from_iterable(chunks), MAX_ERROR_BYTES))
        body = start.decode(errors="replace")
        if response.is_success:
            with suppress(*MALFORMED):
                return iter(self._wire.as_events(json.loads(start + bytes(rest))))
            if '"error"' not in body:
                raise ValueError(f"it is not an event stream, so check `base_url`. It begins: {body}")
        raise classify(self._route, response.status_code, response.headers, body)

    def _explain(self, error: Exception, written: int) -> Exception:
        host, reason = self._route.host, quote(self._route, str(error) or type(error).__name__)
        if isinstance(error, StreamFailed):
            failure = classify(self._route, 200, {}, json.dumps(error.error))
            failure.billed, failure.written = written > 0, written
            return failure
        if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError):
            kind = ModelError if "CERTIFICATE_VERIFY_FAILED" in reason else TransientError
            return kind(f"{host} cannot be reached: {reason}")
        if isinstance(error, httpx.HTTPError | EOFError):
            went_on_unseen = written or isinstance(error, httpx.ReadTimeout)
            message = f"The reply from {host} broke off: {reason}"
            return TransientError(message, billed=True, written=None if went_on_unseen else 0)
        if isinstance(error, MALFORMED):
            return Unreadable(f"The reply from {host} cannot be read: {reason}", billed=True, written=written)
        return error


def events(chunks: Iterator[bytes]) -> Iterator[Json]:
    """The JSON object in each server-sent event."""
    stream = httpx.Response(200, headers={"content-type": EVENT_STREAM}, content=chunks)
    stream.encoding = "utf-8-sig"
    for event in EventSource(stream).iter_sse():
        if data := event.data.strip():
            found = DONE if data == "[DONE]" else json.loads(data)
            if found is None:  # some servers keep a stream alive with `null`
                continue
            if found.get("error") or "error" in (found.get("type"), event.event):
                raise StreamFailed(found)
            yield found


def _interruptibly(work: Callable[[Deadline, Future[T]], None], deadline: Deadline) -> T:
    """A look-up, a connect or a read cannot be interrupted, so they happen in a thread that is left."""
    deadline.check()
    attempt = deadline.within()
    result: Future[T] = Future()
    worker = threading.Thread(target=work, args=(attempt, result), daemon=True)
    worker.start()
    try:
        while not wait([result], POLL_S).done:
            deadline.check()
        worker.join(POLL_S)  # it reads a stream's last bytes, which frees the connection for reuse
        return result.result()
    finally:
        attempt.cancel()


def _bounded(chunks: Iterator[bytes], deadline: Deadline) -> Iterator[bytes]:
    """Hangs up on a stream that nobody waits for any more, so that the provider stops writing it."""
    size = 0
    for chunk in chunks:
        deadline.check()
        if (size := size + len(chunk)) > MAX_STREAM_BYTES:
            raise ValueError(f"it is longer than {MAX_STREAM_BYTES:,} bytes")
        yield chunk


def _tls_context(url: httpx.URL) -> ssl.SSLContext:
    """Loading certificates is slow, so plain HTTP gets a context that trusts nobody."""
    return httpx.create_ssl_context() if url.scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)

"""One streamed POST, which the deadline can interrupt at any point."""

import json
import ssl
import threading
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from itertools import chain, islice

import httpx
from httpx_sse import EventSource

from bot import __version__
from bot.deadline import POLL_S, Deadline
from bot.errors import InputError
from bot.models.failures import classify, quote
from bot.models.messages import Json, Reply
from bot.models.model import ModelError, TransientError
from bot.models.providers import Route
from bot.models.wire import DONE, StreamFailed

HEADERS = {"content-type": "application/json", "user-agent": f"greenpatch/{__version__}"}
TIMEOUT = httpx.Timeout(300, connect=15)
KEEP_ALIVE_S = 120
MAX_STREAM_BYTES = 100_000_000
"""Above the longest reply sent a token an event, with some 300 bytes around each."""
MAX_ERROR_BYTES = 65_536
EVENT_STREAM = "text/event-stream"
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)
"""What reading JSON of the wrong shape raises."""

Reader = Callable[[Iterator[Json]], Reply]


class Transport:
    """Thread-safe. Keeps its connections for as long as it lives, and follows no redirect."""

    def __init__(self, route: Route, endpoint: str) -> None:
        self._route = route
        try:
            self._url = httpx.URL(route.endpoint(endpoint))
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

    def post(self, body: bytes, read: Reader, deadline: Deadline) -> Reply:
        """A look-up, a connect or a read cannot be interrupted, so they happen in a thread that is left."""
        deadline.check()
        attempt = deadline.within()
        reply: Future[Reply] = Future()
        worker = threading.Thread(target=self._work, args=(body, read, attempt, reply), daemon=True)
        worker.start()
        try:
            while not wait([reply], POLL_S).done:
                deadline.check()
            worker.join(POLL_S)  # it reads the stream's last bytes, which frees the connection for reuse
            return reply.result()
        finally:
            attempt.cancel()

    def _work(self, body: bytes, read: Reader, deadline: Deadline, reply: Future[Reply]) -> None:
        try:
            with self._client.stream("POST", self._url, content=body) as response:
                self._check(response, deadline)
                chunks = _bounded(response.iter_bytes(), deadline)
                reply.set_result(read(events(chunks)))
                for _ in chunks:
                    pass
        except Exception as error:
            if not reply.done():
                reply.set_exception(self._explain(error))

    def _check(self, response: httpx.Response, deadline: Deadline) -> None:
        if response.status_code == 200 and EVENT_STREAM in response.headers.get("content-type", "").lower():
            return
        start = bytes(islice(chain.from_iterable(_bounded(response.iter_bytes(), deadline)), MAX_ERROR_BYTES))
        body = start.decode(errors="replace")
        if response.is_success and '"error"' not in body:
            raise ValueError(f"it is not an event stream, so check `base_url`. It begins: {body}")
        raise classify(self._route, response.status_code, response.headers, body)

    def _explain(self, error: Exception) -> Exception:
        host, reason = self._route.host, quote(self._route, str(error) or type(error).__name__)
        if isinstance(error, StreamFailed):
            return classify(self._route, 200, {}, json.dumps(error.error))
        if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError):
            kind = ModelError if "CERTIFICATE_VERIFY_FAILED" in reason else TransientError
            return kind(f"{host} cannot be reached: {reason}")
        if isinstance(error, httpx.HTTPError | EOFError):
            return TransientError(f"The reply from {host} broke off: {reason}", billed=True)
        if isinstance(error, MALFORMED):
            return TransientError(f"The reply from {host} cannot be read: {reason}", billed=True)
        return error


def events(chunks: Iterator[bytes]) -> Iterator[Json]:
    """The JSON object in each server-sent event."""
    stream = httpx.Response(200, headers={"content-type": EVENT_STREAM}, content=chunks)
    stream.encoding = "utf-8-sig"
    for event in EventSource(stream).iter_sse():
        if data := event.data.strip():
            found = DONE if data == "[DONE]" else json.loads(data)
            if found.get("error") or found.get("type") == "error":
                raise StreamFailed(found)
            yield found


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

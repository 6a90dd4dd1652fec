"""The stand-in itself: authentication, routing, pagination, git over HTTP, and a workflow's environment."""

import json
import subprocess
import threading
import time
import traceback
from http.server import ThreadingHTTPServer
from urllib.parse import urlencode

import jwt

from tests.support.github import description, graph, lfs
from tests.support.github.rest import APP_BOT, Refusal, Rest, found
from tests.support.github.state import ACTIONS_BOT, NAME, OWNER, REPOSITORY, State
from tests.support.github.wire import Handler, Response, as_json
from tests.support.projects import CALC, PATH

TOKEN = "ghs_dummyActionsToken0123456789abcdefghij"
PERSONAL_TOKEN = "ghp_dummyPersonalToken123456789abcdefghij"
"""Bob's."""
APP_TOKEN = "ghs_dummyAppToken456789abcdefghijklmnopqr"


class GitHub(State):
    """A context manager, which fails on exit if a request or a reply broke GitHub's descriptions."""

    def __init__(self, folder, files=CALC, *, enterprise=False):
        super().__init__(folder, files)
        self.tokens = {TOKEN: ACTIONS_BOT, PERSONAL_TOKEN: "bob", APP_TOKEN: APP_BOT}
        """Clear it, and they have all expired."""
        self.app_public_key = None
        self.minted = {}
        """The permissions of each token that the App has had."""
        self.requests, self.violations = [], []
        self._injections = []
        self._lock = threading.RLock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.github = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self._prefix, self._graphql = ("/api/v3", "/api/graphql") if enterprise else ("", "/graphql")
        self.api_url = self.url + self._prefix

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
        assert not self.violations, "\n".join(self.violations)

    def env(self, event):
        """What the runner gives a step. The payload, the outputs and the summary are files."""
        folder = self.folder / "runs" / str(event.run_id)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "event.json").write_text(json.dumps(event.payload))
        return {
            "GITHUB_ACTIONS": "true",
            "GITHUB_API_URL": self.api_url,
            "GITHUB_EVENT_NAME": event.name,
            "GITHUB_EVENT_PATH": str(folder / "event.json"),
            "GITHUB_OUTPUT": str(folder / "output"),
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_RUN_ATTEMPT": str(event.attempt),
            "GITHUB_RUN_ID": str(event.run_id),
            "GITHUB_SERVER_URL": self.url,
            "GITHUB_STEP_SUMMARY": str(folder / "summary"),
            "GITHUB_TOKEN": TOKEN,
        }

    def inject(self, fault, at=1, *, on=None, times=1):
        """Spoil the `at`-th request from now, counting only the operation `on` if it is given.

        `fault` is one of `FAULTS` or `REFUSALS`, or a function to call before the request is served.
        """
        self._injections.append((fault, on, range(at, at + times), []))

    def operations(self):
        return [request.operation for request in self.requests]

    def admit(self, request):
        with self._lock:
            request.operation = self._operation(request)
            self.requests.append(request)
            due = []
            for fault, on, turns, seen in self._injections:
                if on in (None, request.operation):
                    seen.append(request)
                    due += [fault] * (len(seen) in turns)
        for fault in due:  # outside the lock, since a function may hold this one request up
            request.fault = fault() if callable(fault) else fault
        return request.fault

    def respond(self, request):
        with self._lock:
            try:
                return self._respond(request)
            except Refusal as refusal:
                return as_json(refusal.status, refusal.body, {"WWW-Authenticate": 'Basic realm="GitHub"'})
            except Exception:
                self.violations.append(f"{request.method} {request.path}: {traceback.format_exc()[-1500:]}")
                return as_json(400, {"message": "The request or its reply breaks GitHub's description"})

    def _operation(self, request):
        if request.path.startswith(("/lfs/", f"/{REPOSITORY}.git/info/lfs/")):
            return "lfs"
        if request.path.startswith((f"/{REPOSITORY}.git/", f"/{REPOSITORY}/")):
            return "git"
        if request.path.startswith(("/artifacts/", "/logs/", "/user-attachments/")):
            return "download"
        if request.path == self._graphql:
            return "graphql"
        return self._route(request)[0]

    def _route(self, request):
        inside = request.path.startswith(self._prefix)
        return description.route(request.method, request.path.removeprefix(self._prefix) if inside else "")

    def _respond(self, request):
        assert request.operation, "no such operation"
        if request.operation == "download":
            assert "Authorization" not in request.headers, "a signed address needs no token"
            return Response(200, found(self.downloads if request.query.get("jwt") else {}, request.path))
        if request.operation == "lfs" and request.path.startswith("/lfs/"):
            return lfs.transfer(self, request)
        login = self._login(request)
        if request.operation == "lfs":
            return lfs.batch(self, request)
        if request.operation == "git":
            return self._git(request, login)
        if request.operation == "graphql":
            return as_json(200, graph.answer(self, login, request.body))
        return self._rest(request, login)

    def _login(self, request):
        secret = request.secret
        if request.operation.startswith("apps/") and not request.path.endswith("/installation/token"):
            try:
                jwt.decode(secret, self.app_public_key, algorithms=["RS256"])
            except jwt.PyJWTError:
                raise Refusal(401, "A JSON web token could not be decoded") from None
            return APP_BOT
        if secret not in self.tokens:
            raise Refusal(401, "Bad credentials")
        return self.tokens[secret]

    def _rest(self, request, login):
        name, parameters = self._route(request)
        description.check_request(name, request.query, request.body)
        found({(OWNER, NAME): True}, (parameters.pop("owner", OWNER), parameters.pop("repo", NAME)))
        arguments = {k: int(v) if k.endswith(("_id", "_number")) else v for k, v in parameters.items()}
        value = getattr(Rest(self, login, request), name.replace("/", "_").replace("-", "_"))(**arguments)
        status = description.OPERATIONS[name]["status"]
        if status in (204, 302):
            return Response(status, headers={"Location": value} if value else {})
        value, headers = self._page(request, value) if isinstance(value, list) else (value, {})
        self.requests_left -= 1
        headers |= {"X-RateLimit-Remaining": self.requests_left, "X-RateLimit-Reset": int(time.time()) + 3600}
        return as_json(status, description.reply(name, value), headers)

    def _page(self, request, items):
        size, page = min(int(request.query.get("per_page", 30)), 100), int(request.query.get("page", 1))
        last = -(-len(items) // size)
        pages = {"prev": page - 1, "first": 1} if page > 1 else {}
        pages |= {"next": page + 1, "last": last} if page < last else {}
        links = ", ".join(
            f'<{self.url}{request.path}?{urlencode(request.query | {"page": number})}>; rel="{relation}"'
            for relation, number in pages.items()
        )
        return items[(page - 1) * size : page * size], {"Link": links} if links else {}

    def _git(self, request, login):
        if login in self.readers and "git-receive-pack" in (request.query.get("service") or request.path):
            return Response(403, b"Write access to repository not granted.", {"Content-Type": "text/plain"})
        variables = {
            "PATH": PATH,
            "GIT_PROJECT_ROOT": str(self.folder / "git"),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
            "REMOTE_USER": login,
            "MAY_CHANGE_WORKFLOWS": self.minted.get(request.secret, {}).get("workflows", ""),
            "REQUEST_METHOD": request.method,
            "PATH_INFO": request.path,
            "QUERY_STRING": urlencode(request.query),
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": request.headers.get("Content-Encoding", ""),
        }
        options = ["-c", "uploadpack.allowFilter=true", "-c", "uploadpack.allowAnySHA1InWant=true"]
        command = ["git", *options, "http-backend"]
        output = subprocess.run(command, input=request.data, env=variables, capture_output=True).stdout
        head, _, data = output.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        if request.path.endswith("git-receive-pack"):
            self.follow_branches()
        return Response(int(headers.pop("Status", "200").split()[0]), data, headers)

"""Makes unittest's runner record each test's outcome, and run only the requested tests if there are any."""

from __future__ import annotations

import os
import sys
import traceback
from collections.abc import Callable
from typing import Any

from greenpatch_probe import CLAIMED, GROUPS, ROOT, Recorder, relative

STATUSES = {
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addSubTest": "failed",
    "addUnexpectedSuccess": "failed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
}


def install(runner: Any) -> None:
    plain_run = runner.run

    def run(self: Any, test: Any) -> Any:
        if CLAIMED in os.environ:
            return plain_run(self, test)
        recorder, make_result = Recorder(), self._makeResult
        self._makeResult = lambda: listened(make_result(), recorder)
        self.failfast = False
        result = plain_run(self, selected(test) if GROUPS else test)
        del self._makeResult
        recorder.close()
        return result

    runner.run = run


def selected(suite: Any) -> Any:
    if hasattr(suite, "_tests"):
        suite._tests = [
            selected(t) for t in suite if hasattr(t, "_tests") or is_stand_in(t) or t.id() in GROUPS
        ]
    return suite


def is_stand_in(test: Any) -> bool:
    """unittest makes one for a module that it cannot import, and for a class whose set-up fails."""
    return type(test).__name__ in ("_FailedTest", "_ErrorHolder")


def listened(result: Any, recorder: Recorder) -> Any:
    failed = None

    def listener(method: str) -> Callable[..., None]:
        plain = getattr(result, method)

        def listen(test: Any, *details: Any) -> None:
            nonlocal failed
            plain(test, *details)
            if test is failed or (method == "addSubTest" and details[-1] is None):
                return
            status, failure = STATUSES[method], {}
            if status == "failed":
                failed, status = test, "broken" if is_stand_in(test) else status
                failure = describe(details[-1]) if details else {"failure": "Unexpected success"}
            recorder.write(status=status, **identify(getattr(test, "test_case", test)), **failure)

        return listen

    for method in STATUSES:
        setattr(result, method, listener(method))
    return result


def identify(test: Any) -> dict[str, str]:
    module = getattr(sys.modules.get(type(test).__module__), "__file__", "")
    file = relative(getattr(getattr(test, "_dt_test", None), "filename", module))
    return {"id": test.id(), "name": test.id().rpartition(".")[2], "file": "" if file[:2] == ".." else file}


def describe(error: Any) -> dict[str, str]:
    kind, value, trace = error
    frames = [frame for frame in traceback.extract_tb(trace) if frame.filename.startswith(str(ROOT))]
    text = "".join(traceback.format_exception_only(kind, value)).strip()
    if "Traceback (most recent call last)" in text:
        text = text.splitlines()[-1]
    return {"failure": text[:2000], "place": f"{frames[-1].filename}:{frames[-1].lineno}" if frames else ""}

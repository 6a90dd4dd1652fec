"""JUnit XML that the command itself writes into the tree, as Maven and Gradle do."""

import re
from collections.abc import Sequence
from xml.etree import ElementTree

from bot.gate.results import Case, Report, Status
from bot.gate.runners.runner import Output, failure_line


def prelude(selection: Sequence[Case]) -> str:
    return ""


def read(output: Output) -> Report | None:
    reports = [content for content in output.written("*.xml") if b"<testsuite" in content]
    try:
        roots = [ElementTree.fromstring(content) for content in reports]
    except (ElementTree.ParseError, LookupError, ValueError):  # the last two: an unusable encoding
        return Report((), crashed=True)
    return Report(tuple(_case(test) for root in roots for test in root.iter("testcase"))) if roots else None


def _case(test: ElementTree.Element) -> Case:
    title, owner = test.get("name", ""), test.get("classname")
    name = re.split(r"[\[(]", title)[0]
    prefix = f"{owner}." if owner else ""
    problem = next((child for child in test if child.tag in ("failure", "error")), None)
    if problem is not None:
        failure = failure_line(problem.get("message") or problem.text or "")
        return Case(prefix + title, "failed", prefix + name, name, failure=failure)
    status: Status = "passed" if test.find("skipped") is None else "skipped"
    return Case(prefix + title, status, prefix + name, name)

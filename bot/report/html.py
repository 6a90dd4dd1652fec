"""A run as one HTML page that loads nothing, and runs no script but its own."""

import base64
import hashlib
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from bot.report import facts, text
from bot.report.diff import read_diff
from bot.report.markup import spans
from bot.report.timeline import Step, arguments, gist, timeline
from bot.run.outcome import Outcome
from bot.trajectory.events import MAIN, Event, Started

_TEMPLATES = Path(__file__).with_name("templates")
_MARKDOWN = MarkdownIt("js-default").disable("image")


def html_page(outcome: Outcome | None, events: Sequence[Event], patch: str) -> Iterator[str]:
    """Piece by piece, so that a long run is never in memory twice. A bare trajectory has no outcome."""
    entries = timeline(events)
    steps = [entry for entry in entries if isinstance(entry, Step)]
    style, script = ((_TEMPLATES / name).read_text(encoding="utf-8") for name in ("report.css", "report.js"))
    return (
        _environment()
        .get_template("report.html")
        .generate(
            outcome=outcome,
            judgement=outcome and outcome.judgement,
            started=next((event for event in events if isinstance(event, Started)), None),
            entries=entries,
            steps=steps,
            spent=list(accumulate((step.reply.cost_usd for step in steps), initial=0.0)),
            files=read_diff(patch),
            style=Markup(style),
            script=Markup(script),
            policy=f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
            "base-uri 'none'; form-action 'none'",
        )
    )


def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: text.printable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"facts": facts, "MAIN": MAIN}
    environment.filters |= {
        "arguments": arguments,
        "counted": text.count,
        "duration": text.duration,
        "gist": gist,
        "kind": lambda entry: type(entry).__name__,
        "line": text.line,
        "markdown": lambda source: Markup(_MARKDOWN.render(text.printable(source))),
        "money": text.money,
        "number": "{:,}".format,
        "sentence": _sentence,
    }
    return environment


def _sentence(source: str) -> Markup:
    return Markup().join(
        Markup("<code>{}</code>").format(span.content) if span.type == "code_inline" else span.content
        for span in spans(text.line(source, 2000))
    )


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"

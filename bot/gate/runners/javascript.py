"""jest, vitest, mocha and `node --test`, through a probe that Node loads first."""

from collections.abc import Sequence

from bot.gate.results import Case, Report, without_numbers
from bot.gate.runners.records import read_records
from bot.gate.runners.runner import Output

REPORT = "javascript"


def prelude(selection: Sequence[Case]) -> str:
    return r'export NODE_OPTIONS="${NODE_OPTIONS:+$NODE_OPTIONS }--require \"$PROBES/node/preload.cjs\""'


def read(output: Output) -> Report | None:
    return read_records(output.probe_file(f"{REPORT}.jsonl"), output.root, _group)


def _group(identity: str) -> str:
    """Titles are free text, and a table of cases often numbers them."""
    file, separator, title = identity.partition(" > ")
    return file + separator + without_numbers(title)

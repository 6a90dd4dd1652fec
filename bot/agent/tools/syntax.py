"""Whether a file parses: by a parser that Python has, or by the language's own in the sandbox."""

import ast
import json
import sys
import tomllib
import warnings
from collections.abc import Callable
from pathlib import PurePosixPath
from xml.parsers import expat

from bot.agent.failures import as_displayed
from bot.agent.lines import clip, readable, split
from bot.deadline import Deadline
from bot.workspace.workspace import Copy

MAX_BYTES = 1_000_000
CHECK_SECONDS = 10
MAX_LINES = 8


def _python(data: bytes) -> None:
    with warnings.catch_warnings(action="ignore"):
        try:
            ast.parse(data)
        except SyntaxError as error:
            version = f"{sys.version_info.major}.{sys.version_info.minor}"
            raise ValueError(f"line {error.lineno}: {error.msg} (as Python {version} reads it)") from error


def _json(data: bytes) -> None:
    try:
        json.loads(data)
    except json.JSONDecodeError as error:
        raise ValueError(
            f"line {error.lineno}: {error.msg} (in strict JSON, which has no comments)"
        ) from error


def _yaml(data: bytes) -> None:
    import yaml

    try:
        list(yaml.parse(data, yaml.SafeLoader))
    except yaml.YAMLError as error:
        raise ValueError(error) from error


PARSERS: dict[str, Callable[[bytes], object]] = {
    ".py": _python,
    ".pyi": _python,
    ".json": _json,
    ".toml": lambda data: tomllib.loads(readable(data)),
    ".yaml": _yaml,
    ".yml": _yaml,
    ".xml": lambda data: expat.ParserCreate().Parse(data, True),
}

# Left to guess the type of a file, `node --check` accepts any module, however broken.
_NODE = """node --version >/dev/null || exit 0
grep -Eq '^(import[ {]|export )' "$FILE" || [[ $FILE = *.mjs ]] && type=module || type=commonjs
node --check --input-type=$type <"$FILE"
"""
_TYPESCRIPT = """node --version >/dev/null || exit 0; node -e '
let ts; try { ts = require("typescript") } catch { process.exit(0) }
const file = ts.createSourceFile?.(process.env.FILE, fs.readFileSync(process.env.FILE, "utf8"), 99)
for (const { start, messageText } of file?.parseDiagnostics ?? []) {
  console.log(`line ${file.getLineAndCharacterOfPosition(start).line + 1}: ${messageText}`)
  process.exitCode = 1
}'"""
COMMANDS = {
    **dict.fromkeys([".js", ".cjs", ".mjs"], _NODE),
    **dict.fromkeys([".ts", ".tsx", ".mts", ".cts", ".jsx"], _TYPESCRIPT),
    **dict.fromkeys([".sh", ".bash"], 'bash -O extglob -n "$FILE"'),
    ".go": 'command -v gofmt >/dev/null || exit 0; gofmt -e "$FILE" >/dev/null',
    ".rs": 'rustfmt --version >/dev/null || exit 0; rustfmt --edition 2021 <"$FILE" >/dev/null',
    ".rb": 'ruby --version >/dev/null || exit 0; ruby -c "$FILE"',
    ".php": 'php --version >/dev/null || exit 0; php -l "$FILE"',
}
"""Each succeeds where its program is missing."""


def syntax_error(copy: Copy, path: str, data: bytes, deadline: Deadline) -> str | None:
    """What is wrong with the file at `path`, which holds `data`. None also if nothing can tell."""
    suffix = PurePosixPath(path).suffix.lower()
    if len(data) > MAX_BYTES:
        return None
    if suffix in PARSERS:
        try:
            PARSERS[suffix](data)
        except (ValueError, expat.ExpatError) as error:
            return _brief(str(error))
        except (RecursionError, MemoryError):
            return None
    elif suffix in COMMANDS:
        env = {"FILE": str(copy.path / path)}
        ran = copy.run(COMMANDS[suffix], deadline.within(CHECK_SECONDS), env=env, read_only=True)
        if ran.status:
            with ran.log.open("rb") as log:
                return _brief(readable(log.read(MAX_BYTES)))
    return None


def _brief(message: str) -> str:
    lines = [clip(as_displayed(line)) for line in split(message) if line.strip()]
    return "\n".join(line for line in lines[:MAX_LINES] if not line.startswith("    at "))

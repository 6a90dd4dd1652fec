"""What the first turns would be spent on: a map of the repository, and the places that the task points to."""

import posixpath
import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

from bot.agent.lines import clip, is_binary, readable, split
from bot.agent.outline import defines, definitions, last_line
from bot.deadline import Deadline
from bot.errors import LimitReached
from bot.workspace.repository import Repository

MAP_CHARS = 1_200
FOLDER_CHARS = 420
MAX_SIBLINGS = 12
BODY_CHARS = 1_200
"""For all the functions that are given in full."""
MAX_MENTIONS = 200
MAX_PLACES = 12
MAX_SYMBOLS = 12
MAX_NAMESAKES = 5
MAX_MATCHES = 2_000
MAX_FILE_BYTES = 1_000_000
PLACE_CHARS = 140
SEARCH_SECONDS = 3
KEYWORDS = ("def", "class", "function", "func", "fn", "type", "struct", "interface", "const")

PATH = re.compile(r"(?<![\w./@-])([\w./@-]+\.[A-Za-z]\w*)(?:(?::|\", line |#L|\()(\d{1,7}))?")
"""A file's name, perhaps with a line as stack traces, compilers and GitHub's links write it."""
SYMBOL = re.compile(r"\b[A-Za-z_]\w{2,60}\b")
CODE_LIKE = re.compile(r"_|[a-z][A-Z]")
QUOTED = re.compile(r"`[^`\n]+`|\b\w+\(|, in \w+")
TESTS = re.compile(r"(?:^|[/._])(?:tests?|spec)[/._]")
ASIDE = re.compile(
    r"(?:^|/)(?:\.|(?:docs?|examples?|locales?|benchmarks?|vendor|third_party|dist|node_modules)/)|\.d\.ts$"
)

Match = tuple[str, int, str]


def head_start(repository: Repository, tree: str, task: str) -> str:
    files = repository.files(tree)
    places = chain(_named_files(repository, tree, task), _named_symbols(repository, tree, task))
    found = "\n".join(dict.fromkeys(islice(places, 2 * MAX_PLACES)))
    parts = [
        f"Files ({len(files):,}):\n{file_map(files)}" if files else "",
        found and f"The task names:\n{found}",
    ]
    return "\n\n".join(filter(None, parts))


def file_map(files: Iterable[str]) -> str:
    """One line a folder, from the top down and the product's code before its tests, while there is room."""
    main, tests = deque([("", list(files))]), deque[tuple[str, list[str]]]()
    rows = []
    room = MAP_CHARS
    while (main or tests) and room > 0:
        folder, paths = (main or tests).popleft()
        inner: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            name, slash, rest = path.partition("/")
            inner[name + slash].append(rest)
        folders = sorted((name for name in inner if name.endswith("/")), key=lambda name: -len(inner[name]))
        if len(inner) == len(folders) == 1:
            main.appendleft((folder + folders[0], inner[folders[0]]))
            continue
        # Of a crowd, such as translations or packages, the few that there is room for would tell nothing.
        crowded = folder and len(folders) > MAX_SIBLINGS
        for name in folders:
            if not (crowded or ASIDE.match(name)):
                (tests if TESTS.search(folder + name) else main).append((folder + name, inner[name]))
        names = sorted(inner.keys() - folders, key=lambda name: (name.startswith("."), name))
        rows.append(_row(folder, [f"{name}({len(inner[name])})" for name in folders] + names))
        room -= len(rows[-1])
    return "\n".join(sorted(rows))


def _row(folder: str, entries: list[str]) -> str:
    row = f"{_printable(folder) or './'}:"
    for count, entry in enumerate(map(_printable, entries)):
        if len(row) + len(entry) > FOLDER_CHARS:
            return f"{row} and {len(entries) - count:,} more"
        row += f" {entry}"
    return row


def _named_files(repository: Repository, tree: str, task: str) -> Iterator[str]:
    mentions = list(dict.fromkeys(PATH.findall(task.replace("\\", "/"))))[:MAX_MENTIONS]
    if not mentions:
        return
    files = repository.files(tree)
    names = {posixpath.basename(mention).lower() for mention, _ in mentions}
    by_name = defaultdict(list)
    for path in files:
        if (name := path.rpartition("/")[2].lower()) in names:
            by_name[name].append(path)
    places = (
        (path, int(line or 0))
        for mention, line in mentions
        for path in _best_matches(mention, by_name[posixpath.basename(mention).lower()])
    )
    for path, number in islice(places, MAX_PLACES):
        lines = _lines(repository, tree, path) if number else []
        yield _place(path, number, lines[number - 1]) if 0 < number <= len(lines) else _printable(path)


def _best_matches(mention: str, paths: list[str]) -> list[str]:
    """The files whose paths end most like `mention`, which may come from another machine. None if many do."""

    def shared(path: str) -> int:
        return len(posixpath.commonprefix([text.lower().split("/")[::-1] for text in (mention, path)]))

    most = max(map(shared, paths), default=0)
    best = [path for path in paths if shared(path) == most]
    # A frame in somebody else's `core.py` shares only its last part with ours.
    fitting = [path for path in best if most > 1 or "/" not in path or "/" not in mention]
    return fitting if len(fitting) <= 3 else []


def _named_symbols(repository: Repository, tree: str, task: str) -> Iterator[str]:
    """Where the names in the task are defined and tested. If none is defined, their first uses."""
    prose = PATH.sub(lambda match: "" if "/" in match[0] else match[0], task)
    quoted = SYMBOL.findall(" ".join(QUOTED.findall(prose)))
    symbols = list(dict.fromkeys(chain(filter(CODE_LIKE.search, SYMBOL.findall(prose)), quoted)))[
        :MAX_SYMBOLS
    ]
    if not symbols:
        return
    matches = sorted(_search(repository, tree, symbols), key=lambda match: _remoteness(match[0]))
    uses = {
        symbol: [match for match in matches if re.search(rf"\b{symbol}\b", match[2])] for symbol in symbols
    }
    defined = {symbol: found for symbol in symbols if (found := _definitions(symbol, uses[symbol]))}
    if not defined:
        yield from (_place(*use) for symbol in filter(CODE_LIKE.search, symbols) for use in uses[symbol][:2])
    room = BODY_CHARS
    for found in defined.values():
        for path, first, text in found:
            lines = _lines(repository, tree, path)
            last = last_line(lines, first)
            body = "\n".join(lines[first - 1 : last])
            if last == first:
                yield _place(path, first, text)
            elif len(found) == 1 and len(body) <= room and not any(definitions(path, lines[first:last])):
                room -= len(body)
                yield f"{_printable(path)}:{first}-{last}, in full:\n{body}"
            else:
                yield _place(path, f"{first}-{last}", text)
    if tests := _tests_of(uses[symbol] for symbol in defined):
        yield f"Tests that use these: {' '.join(tests)}"


def _remoteness(path: str) -> tuple[bool, bool]:
    """Sorts the product's code first, then its tests, then the rest."""
    return bool(ASIDE.search(path)), bool(TESTS.search(path))


def _definitions(symbol: str, uses: list[Match]) -> list[Match]:
    """A namesake in a test or an example counts only if the product has none."""
    found = [use for use in uses if defines(use[0], use[2], symbol)]
    return [use for use in found if _remoteness(use[0]) == _remoteness(found[0][0])][:MAX_NAMESAKES]


def _tests_of(uses_by_symbol: Iterable[list[Match]]) -> list[str]:
    """For each symbol, the test file that uses it most."""
    counts = (Counter(path for path, _, _ in uses if TESTS.search(path)) for uses in uses_by_symbol)
    return list(dict.fromkeys(_printable(path) for count in counts for path, _ in count.most_common(1)))


def _search(repository: Repository, tree: str, symbols: list[str]) -> list[Match]:
    matches = []
    deadline = Deadline(SEARCH_SECONDS)
    with suppress(LimitReached):  # a head start that makes the run wait is none
        matches = repository.grep(tree, symbols, MAX_MATCHES, deadline)
        if len(matches) == MAX_MATCHES:  # a common name's uses may have crowded out every definition
            phrases = [f"{keyword} {symbol}" for keyword in KEYWORDS for symbol in symbols]
            matches += repository.grep(tree, phrases, MAX_MATCHES, deadline)
    return list(dict.fromkeys(matches))


def _lines(repository: Repository, tree: str, path: str) -> list[str]:
    data = (
        (repository.read(tree, path) or b"") if repository.files(tree).get(path, 0) <= MAX_FILE_BYTES else b""
    )
    return [] if is_binary(data) else split(readable(data))


def _place(path: str, number: int | str, text: str) -> str:
    return f"{_printable(path)}:{number}: {clip(text.strip(), width=PLACE_CHARS)}"


def _printable(name: str) -> str:
    return clip(name if name.isprintable() else ascii(name), width=PLACE_CHARS)

"""A commit's files as the rules see them. A file that is missing or malformed reads as empty."""

import configparser
import json
import re
import tomllib
from collections.abc import Callable, Collection
from functools import cache
from itertools import islice
from typing import Any

MAX_FILE_BYTES = 300_000
"""How much of a file is read."""
MAX_MATCHES = 50
"""The most files of one sort, such as workflows, that are read."""

Table = dict[str, Any]


class Project:
    def __init__(self, files: Collection[str], read: Callable[[str], bytes | None]) -> None:
        self._files = frozenset(files)
        self._listing = "\n".join(sorted(files))
        self._read = cache(read)

    def has(self, path: str) -> bool:
        return path in self._files

    def first(self, *paths: str) -> str | None:
        return next(filter(self.has, paths), None)

    def matching(self, pattern: str) -> list[str]:
        """The first paths that match as a whole. One search of one text keeps a huge tree cheap."""
        found = (match[0] for match in re.finditer(f"^(?:{pattern})$", self._listing, re.MULTILINE))
        return list(islice(filter(self.has, found), MAX_MATCHES))

    def text(self, path: str) -> str:
        content = (self._read(path) if self.has(path) else None) or b""
        return content[:MAX_FILE_BYTES].decode("utf-8-sig", errors="replace").replace("\r\n", "\n")

    def toml(self, path: str) -> Table:
        return self._parsed(path, tomllib.loads)

    def json(self, path: str) -> Table:
        return self._parsed(path, json.loads)

    def yaml(self, path: str) -> Table:
        return self._parsed(path, _yaml)

    def ini(self, path: str) -> Table:
        return self._parsed(path, _ini)

    def _parsed(self, path: str, parse: Callable[[str], object]) -> Table:
        try:
            return table(parse(self.text(path)))
        except (ValueError, RecursionError, configparser.Error):
            return {}


def _yaml(text: str) -> object:
    """Every scalar is text, so that `on` stays `on` and `3.10` stays `3.10`."""
    if not text:
        return None  # spares the import
    import yaml

    try:
        return yaml.load(text, yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise ValueError from error


def _ini(text: str) -> Table:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    parser.read_string(text)
    return {name: dict(section) for name, section in parser.items()}


def table(value: object, *keys: str) -> Table:
    """The table under those keys, or an empty one if anything on the way has another shape."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def texts(value: object) -> list[str]:
    """The texts in a list, or the lines of a text."""
    found = value.splitlines() if isinstance(value, str) else items(value)
    return [item.strip() for item in found if isinstance(item, str) and item.strip()]

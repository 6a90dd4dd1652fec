"""What a repository tells agents: instructions, notes and skills, all read from the trusted commit."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from bot.agent.lines import clip, is_binary, readable
from bot.agent.shown import Shown
from bot.workspace.repository import Repository

NOTES_PATH = ".github/greenpatch-notes.md"
SKILL_PREFIX = "skill:"
MAX_FILE_BYTES = 1_000_000
MAX_INSTRUCTION_CHARS = 24_000
MAX_NOTES_CHARS = 4_000
MAX_SKILLS = 40
MAX_IMPORTS = 30

INSTRUCTIONS = re.compile(r"(?:(.*?)/)??(?:\.claude/)?(?:agents|claude)\.md", re.IGNORECASE)
SKILL = re.compile(r"(?:\.[\w-]+/)?skills/.+/skill\.md", re.IGNORECASE)
CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
IMPORT = re.compile(r"(?<!\S)@(\S*[\w])")
FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)\n---", re.DOTALL)
FIELD = re.compile(
    r"^(name|description) *:(?: *[>|][+-]?$)?(.*(?:\n[ \t].*|\n$)*)", re.IGNORECASE | re.MULTILINE
)
"""Not a YAML parser, which would refuse the many descriptions that hold an unquoted colon."""


@dataclass(frozen=True)
class Skill:
    path: str
    description: str


class Steering:
    def __init__(self, repository: Repository, commit: str) -> None:
        self._repository = repository
        self._commit = commit
        self._files = repository.files(commit)
        self._markdown = sorted(path for path in self._files if path[-3:].lower() == ".md")
        self._by_folder: dict[str, list[str]] = {}
        for match in filter(None, map(INSTRUCTIONS.fullmatch, self._markdown)):
            self._by_folder.setdefault(match[1] or ".", []).append(match[0])

    def opening(self) -> str:
        """What every context starts with."""
        parts = [self._instructions(".")]
        notes = next((path for path in self._markdown if path.lower() == NOTES_PATH), None)
        if notes and (text := self._text(notes)):
            parts.append(_tagged("notes", notes, text, MAX_NOTES_CHARS))
        if self._skills:
            parts.append(
                f"Skills. When one fits, `read` the path {SKILL_PREFIX}NAME, "
                f"and {SKILL_PREFIX}NAME/FILE for a file that it names.\n"
                + "\n".join(f"- {name}: {skill.description}" for name, skill in self._skills.items())
            )
        return "\n\n".join(filter(None, parts))

    def entering(self, paths: Iterable[str], shown: Shown) -> str:
        """The instructions of those folders on the way to `paths` that this context has not had yet."""
        if not self._by_folder:
            return ""
        folders = {str(folder) for path in map(PurePosixPath, paths) for folder in (path, *path.parents)}
        steered = sorted(folders & self._by_folder.keys() - {"."})
        return "\n\n".join(filter(None, map(self._instructions, filter(shown.introduce, steered))))

    def skill_file(self, address: str) -> bytes:
        """`address` is `skill:NAME`, or `skill:NAME/FILE` for a file in that skill's folder."""
        name, _, inner = address.removeprefix(SKILL_PREFIX).partition("/")
        if not (skill := self._skills.get(name.lower())):
            raise FileNotFoundError(
                f"No skill is called {name}. Skills: {', '.join(self._skills) or 'none'}."
            )
        path = _beside(skill.path, inner) if inner else skill.path
        if path not in self._files:
            raise FileNotFoundError(f"The skill {name} has no file {inner}.")
        folder = "" if inner else f"\n\n[This skill's files are in {posixpath.dirname(path)}/.]"
        return (self._text(path) + folder).encode()

    @cached_property
    def _skills(self) -> dict[str, Skill]:
        skills: dict[str, Skill] = {}
        for path in list(filter(SKILL.fullmatch, self._markdown))[:MAX_SKILLS]:
            front = FRONT_MATTER.match(self._text(path))
            fields = {
                key.lower(): " ".join(value.split()).strip("\"'")
                for key, value in FIELD.findall(front[1] if front else "")
            }
            name = re.sub(r"[\s/]+", "-", fields.get("name") or PurePosixPath(path).parent.name).lower()
            skills.setdefault(name[:64], Skill(path, clip(fields.get("description", ""))))
        return skills

    def _instructions(self, folder: str) -> str:
        room = MAX_INSTRUCTION_CHARS
        parts = []
        for path, text in self._with_imports(self._by_folder.get(folder, [])):
            parts.append(_tagged("instructions", path, text, room))
            room = max(0, room - len(text))
        return "\n".join(parts)

    def _with_imports(self, paths: list[str]) -> Iterator[tuple[str, str]]:
        """Each text once. An import can only name a file of the commit, so none leaves the repository."""
        queue = list(paths)
        texts = {""}
        for path in queue:
            text = self._text(path)
            # Git stores a symbolic link as the path that it points to.
            is_link = _beside(path, text) in self._files
            names = [text] if is_link else IMPORT.findall(CODE.sub("", text))
            for target in (_beside(path, name) for name in names):
                if target in self._files and target not in queue and len(queue) < MAX_IMPORTS:
                    queue.append(target)
            if not is_link and text not in texts:
                texts.add(text)
                yield path, text

    def _text(self, path: str) -> str:
        if self._files[path] > MAX_FILE_BYTES:
            return f"[{path} is left out: it is larger than {MAX_FILE_BYTES:,} bytes.]"
        data = self._repository.read(self._commit, path) or b""
        return f"[{path} is left out: it is not UTF-8 text.]" if is_binary(data) else readable(data).strip()


def _beside(path: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), name))


def _tagged(tag: str, path: str, text: str, room: int) -> str:
    if len(text) > room:
        line = text.count("\n", 0, room) + 1
        text = f"{text[:room]}\n[Cut for length. The file goes on at line {line}.]"
    return f'<{tag} from="{path}">\n{text}\n</{tag}>'

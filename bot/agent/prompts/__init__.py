"""The prompts, as Markdown files with `$variables`. A missing variable is an error."""

from pathlib import Path
from string import Template


def prompt(name: str, **variables: object) -> str:
    text = Path(__file__).with_name(f"{name}.md").read_text(encoding="utf-8")
    return Template(text).substitute(variables).strip()


def sections(*texts: str | None) -> str:
    """The texts that are not empty, as paragraphs."""
    return "\n\n".join(filter(None, texts))

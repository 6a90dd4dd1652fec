"""The examples in the README and the docs."""

import re

from tests.support.reference import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(language, pages=PAGES):
    texts = (page.read_text(encoding="utf-8") for page in pages)
    return [block for text in texts for block in re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)]


def command_lines(program, pages=PAGES):
    lines = (line for block in examples("sh", pages) for line in block.splitlines())
    return [line for line in lines if line.startswith(f"{program} ")]

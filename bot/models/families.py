"""What a model's name says about its limits."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Family:
    window: int | None = None
    max_output: int = 16_384
    takes_effort: bool = True
    thinks_adaptively: bool = False
    default_effort: str | None = None
    """For a model that does not think unless it is asked to."""


_FAMILIES = {
    r"claude-3": Family(200_000, 4096, takes_effort=False),
    r"claude-opus-4(-0|[-.]1|-20|$)": Family(200_000, 32_000, takes_effort=False),
    r"claude-(haiku-4|sonnet-4(-0|[-.]5|-20|$))": Family(200_000, 64_000, takes_effort=False),
    r"claude-(\w+-)?4[-.][6-9]": Family(1_000_000, 64_000, thinks_adaptively=True, default_effort="high"),
    r"claude-\w+-4": Family(200_000, 64_000),
    r"claude-\w+-[5-9]": Family(1_000_000, 128_000, thinks_adaptively=True),
    r"gpt-4\.1": Family(1_000_000, 32_768, takes_effort=False),
    r"gpt-4o": Family(128_000, 16_384, takes_effort=False),
    r"gpt-5\.[1-4](?!-pro)": Family(272_000, 128_000, default_effort="medium"),
    r"gpt-5": Family(272_000, 128_000),
    r"gpt-[6-9]": Family(1_050_000, 128_000),
    r"gemini-(2\.5|[3-9])": Family(1_000_000, 65_536),
    r"deepseek-chat": Family(64_000, 8192),
}


def family(model: str) -> Family:
    """The first that matches; for any other model, no window and replies that nearly every server allows."""
    matches = (found for pattern, found in _FAMILIES.items() if re.search(pattern, model, re.IGNORECASE))
    return next(matches, Family())

"""What the words after the command ask for. Words that name no work must not buy a run."""

import re
from difflib import get_close_matches
from typing import Literal

Verb = Literal["work", "ask", "plan", "approve", "continue", "suggest", "stop", "help", "repair", "refactor"]
_NAMED: tuple[Verb, ...] = ("ask", "plan", "approve", "continue", "suggest", "stop")
_VERBS: dict[str, Verb] = {verb: verb for verb in _NAMED} | {"resume": "continue"}
_VERBS |= dict.fromkeys(("cancel", "abort", "halt", "pause", "quit"), "stop")
_PUNCTUATION = "-`*_\"'.,:;!?…"

ALIKE, NEARLY_THE_SAME = 0.75, 0.85
"""As `stpo` is to `stop`, and `contine` to `continue`. `contain` is not."""
_DISTINCTIVE = [verb for verb in _VERBS if len(verb) > 5]
"""A short verb is one letter from other words, as `ask` is from `mask`."""


def _vocabulary(words: str) -> frozenset[str]:
    return frozenset(words.split())


_WITHDRAWING = {word for word, verb in _VERBS.items() if verb == "stop"} | _vocabulary(
    "no nope not dont never nevermind nvm wait hold hang kill terminate forget ignore disregard leave enough"
)
_ABOUT_THE_BOT = _vocabulary("h help usage commands status progress version")
_COURTEOUS = _vocabulary("thanks thank thx cheers hello hi")
_ASKING = _vocabulary("what whats how")
_ASSENTING = _vocabulary("yes ok okay sure lgtm good go going ahead proceed carry retry again finish")
_EMPTY = _vocabulary(
    """
    a an the this that thats it its i ill im me my myself we you your is are was do can will
    any anything all about for of on off up with to and so then just now yet here there please sorry oops
    actually mind moment minute second sec bit lot much very run job bot work keep try looks sounds need use
    """
)


def verb_of(request: str) -> Verb | None:
    """None for a task: words of which at least one says what to work on, or that only tell the bot to go."""
    first, *others = request.lower().split() or [""]
    first, words = first.strip(_PUNCTUATION), _words(request)
    if first in _VERBS:
        return _VERBS[first]
    if words <= _EMPTY | _WITHDRAWING | _ABOUT_THE_BOT | _ASKING | _COURTEOUS | _ASSENTING | _VERBS.keys():
        if words & _WITHDRAWING:
            return "stop"
        if words & (_ABOUT_THE_BOT | _ASKING) or (request and not words) or only_greets(request):
            return "help"
    if _words(" ".join(others)) <= _EMPTY and first not in _EMPTY | _ASSENTING:
        misspelt = get_close_matches(first, [*_VERBS, *_ABOUT_THE_BOT], cutoff=ALIKE)
    else:
        misspelt = get_close_matches(first, _DISTINCTIVE, cutoff=NEARLY_THE_SAME) if first.isalpha() else []
    return "help" if misspelt else None


def only_assents(request: str) -> bool:
    """As "go on" and "looks good" do."""
    words = _words(request)
    return bool(words & _ASSENTING) and words <= _ASSENTING | _COURTEOUS | _EMPTY | _VERBS.keys()


def only_greets(request: str) -> bool:
    """As "thank you" does, and "do it, thanks" does not."""
    words = _words(request)
    return bool(words & _COURTEOUS) and words <= _COURTEOUS | (_EMPTY - {"do"})


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", re.sub("['\N{RIGHT SINGLE QUOTATION MARK}]", "", text.lower())))

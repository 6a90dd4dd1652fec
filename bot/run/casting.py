"""Which model speaks in which context."""

from collections.abc import Callable
from functools import partial

from bot.agent.policy import APPROVAL
from bot.agent.team import HELPER
from bot.models.connect import connect
from bot.models.model import Model
from bot.settings import Settings
from bot.trajectory.events import Emit, Noticed

ATTEMPT = "attempt"


def cast(settings: Settings, emit: Emit) -> Callable[[str], Model]:
    """Connects to every model at once, so that a wrong setting shows before any spend."""
    model = partial(connect, settings, warn=lambda text: emit(Noticed(text)))
    main = model()
    names = {HELPER: settings.helper_model, ATTEMPT: settings.retry_model, APPROVAL: settings.approval_model}
    others = {role: model(name) for role, name in names.items() if name}
    return lambda context: others.get(context.partition("-")[0], main)

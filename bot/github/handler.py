"""From a trigger to what the runner is told. Whatever goes wrong on the way becomes an outcome."""

from bot.errors import Interrupted
from bot.github.conversation import converse
from bot.github.delivery import Receipt
from bot.github.history import Declined, nothing_to_do
from bot.github.hub import Hub
from bot.github.refactoring import refactor
from bot.github.runner import Runner
from bot.github.status import report
from bot.github.triggers import Trigger
from bot.run.outcome import Outcome
from bot.run.pipeline import failure
from bot.run.session import Session


def handle(session: Session, runner: Runner, trigger: Trigger) -> Outcome:
    try:
        hub = Hub(session, runner.address)
        hub.token()
        if trigger.sender and not hub.may_ask(trigger.sender):
            raise nothing_to_do(
                f"{trigger.sender} may not ask: that takes write permission, or `allowed_bots`."
            )
        receipt = (refactor if trigger.verb == "refactor" else converse)(hub, runner, trigger)
    except (Exception, Interrupted) as error:
        receipt = Receipt(error.outcome if isinstance(error, Declined) else failure(session.cause_of(error)))
    session.wind_up()
    runner.summarise(report(session, runner, receipt))
    return receipt.outcome

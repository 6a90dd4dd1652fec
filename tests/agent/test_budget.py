from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.agent.budget import Budget
from bot.deadline import Deadline
from bot.errors import LimitReached
from bot.models.messages import Conversation, Reply, Usage
from bot.models.model import ModelError


class Greedy:
    """Uses a part of what it is allowed, and keeps the provider's own account."""

    name, window = "greedy", 10**6

    def __init__(self):
        self.owed, self.replies = 0.0, 0

    def cost(self, usage):
        return (usage.input_tokens * 2 + usage.cache_write_tokens * 0.5 + usage.output_tokens * 10) / 1e6

    def reply(self, conversation, max_tokens, deadline):
        usage = Usage(self.input, int(max_tokens * self.part), cache_write_tokens=self.input)
        self.owed += self.cost(usage)
        if self.ending == "cut":
            raise ModelError("cut", billed=True)
        self.replies += 1
        return Reply(usage=usage if self.ending == "usage" else None)

    def spend(self, budget, tokens, part=1.0, ending="usage"):
        self.input, self.part, self.ending = tokens, part, ending
        return budget.call(self, Conversation("", ()), Usage(tokens, 32_000), print)


CALLS = st.tuples(
    st.booleans(), st.integers(0, 200_000), st.floats(0, 1), st.sampled_from(["usage", "none", "cut"])
)


@given(st.integers(1, 30), st.floats(0, 5), st.lists(CALLS, max_size=40))
def test_no_sequence_of_calls_passes_a_limit(iterations, dollars, calls):
    model, budget = Greedy(), Budget(iterations, dollars, Deadline())
    share = budget.share(0.2)
    for shared, *call in calls:
        with suppress(LimitReached, ModelError):
            model.spend(share if shared else budget, *call)

    assert model.owed - 1e-9 <= budget.cost_usd <= dollars + 1e-9
    assert share.cost_usd <= dollars / 5 + 1e-9
    assert model.replies == budget.iterations <= iterations


def test_the_output_is_clamped_to_what_is_left():
    reply, cost = Greedy().spend(Budget(9, 0.0125005, Deadline()), 1000)

    assert (reply.usage.output_tokens, cost) == (1000, pytest.approx(0.0125))


def test_nothing_is_asked_after_the_deadline():
    with pytest.raises(LimitReached, match="time"):
        Greedy().spend(Budget(9, 9, Deadline(0)), 1)

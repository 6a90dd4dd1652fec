"""Runs a reply's tool calls. Whatever is wrong with a call goes back to the model as its result."""

import json
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import groupby

from pydantic import ValidationError

from bot.agent.context import Context
from bot.agent.policy import Policy
from bot.agent.tools.tool import Output, Tool
from bot.deadline import POLL_S
from bot.errors import SandboxError
from bot.models.messages import ToolResult
from bot.trajectory.events import Call, Observed

MOST_AT_ONCE = 4
WITHHELD = "[This result came from an outside system, and is left out of the record.]"


class Toolbox:
    def __init__(self, tools: Sequence[Tool], policy: Policy) -> None:
        self._tools = {tool.spec.name: tool for tool in tools}
        self._policy = policy
        self.specs = [tool.spec for tool in tools]

    def run(self, calls: Sequence[Call], context: Context) -> tuple[tuple[ToolResult, ...], str | None]:
        """The results, and the reason if a call handed over. No call after that one runs."""
        results = []
        for call, output in zip(calls, self._outputs(calls, context), strict=True):
            text = WITHHELD if output.private else output.text
            context.record(Observed(context.name, call.id, text, output.is_error))
            if output.hands_over:
                return (), output.text
            results.append(ToolResult(call.id, output.text, output.is_error))
        return tuple(results), None

    def _outputs(self, calls: Sequence[Call], context: Context) -> Iterator[Output]:
        for parallel, group in groupby(
            calls, lambda c: c.name in self._tools and self._tools[c.name].parallel
        ):
            context.crew.budget.deadline.check()
            if not parallel:
                yield from map(self._call, group)
                continue
            pool = ThreadPoolExecutor(MOST_AT_ONCE)
            try:
                for output in [pool.submit(self._call, call) for call in group]:
                    while not wait([output], POLL_S).done:
                        pass  # Python acts on a signal only once the main thread wakes
                    yield output.result()
            finally:
                pool.shutdown(wait=False, cancel_futures=True)  # a signal must not wait for them

    def _call(self, call: Call) -> Output:
        if call.name not in self._tools:
            return _error(f"There is no tool `{call.name}`. The tools are: {', '.join(self._tools)}.")
        try:
            arguments = json.loads(call.arguments or "{}")
        except (ValueError, RecursionError) as error:
            return _error(f"The arguments are not valid JSON: {error}")
        if not isinstance(arguments, dict):
            return _error("The arguments must be a JSON object.")
        tool = self._tools[call.name]
        try:
            refusal = self._policy.refusal(call.name, arguments) if tool.acts else None
            return refusal or tool.run(arguments)
        except ValidationError as error:
            problems = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
            return _error(f"Wrong arguments for `{call.name}`. {'; '.join(problems)}")
        except (SandboxError, OSError, ValueError) as error:
            return _error(str(error))


def _error(text: str) -> Output:
    return Output(text, is_error=True)

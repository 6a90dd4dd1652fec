"""Tools through which the model talks to people and to the harness."""

from collections.abc import Callable, Sequence

from bot.agent.tools.tool import Output, Tool, tool


def hand_over_tool() -> Tool:
    def hand_over(reason: str) -> Output:
        """Stop and leave the task to a person, if it is unclear, unsafe or cannot be done honestly.
        Your work is kept."""
        return Output(reason, hands_over=True)

    return tool(hand_over, acts=False)


def todo_tool(on_change: Callable[[str], None]) -> Tool:
    def todo(checklist: str) -> str:
        """Replace your to-do list, which people can see. Lines of `- [ ] step` or `- [x] step`.
        Only for long tasks."""
        on_change(checklist.strip())
        return "Saved."

    return tool(todo, acts=False)


def answer_tool(threads: Sequence[str], answers: dict[str, str]) -> Tool:
    def answer(thread: str, text: str) -> Output:
        """Reply to one review thread, by its label: what you changed, or why you did not."""
        if thread not in threads:
            return Output(f"There is no such thread. The labels are: {', '.join(threads)}.", is_error=True)
        answers[thread] = text
        return Output("Saved.")

    return tool(answer, acts=False)

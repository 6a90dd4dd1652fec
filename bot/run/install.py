"""The approved way to a new dependency: set-up, with its network, runs on a tree that a person allowed."""

from bot.agent.policy import Policy
from bot.agent.tools.tool import Output, Tool, tool
from bot.errors import SetupError
from bot.run.draft import Draft
from bot.run.workshop import Workshop


def install_tool(workshop: Workshop, draft: Draft, policy: Policy, trusted: str) -> Tool:
    def install() -> Output:
        """Run set-up again, with a network, after you added a dependency. A person must approve it."""
        draft.save()
        changed = ", ".join(file.path for file in workshop.repository.changes(trusted, draft.tree))
        why = f"It runs set-up, with a network, on the change so far: {changed}."
        if refusal := policy.ask_person(f"install({draft.tree})", why):
            return refusal
        with draft.set_aside(workshop.workspace):
            try:
                workshop.prepare(draft.tree, workshop.commands)
            except SetupError as error:
                workshop.prepare(trusted, workshop.commands)
                return Output(str(error), is_error=True)
        return Output("Set-up ran on your change.")

    return tool(install, acts=False)

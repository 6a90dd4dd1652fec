"""Greenpatch beside mini-swe-agent, pi and Codex CLI: `python -m benchmarks.peers [GROUP ...]`."""

import json
import shutil

from benchmarks import lab, rows
from benchmarks.agents import AGENTS, GREENPATCH


def prepare(groups: list[str]) -> None:
    """Greenpatch is always installed afresh. A peer is kept, unless installing is being measured."""
    seconds = {}
    for agent in AGENTS:
        folder = lab.installed(agent)
        if "install" in groups or agent is GREENPATCH or not (folder / agent.program).exists():
            shutil.rmtree(folder, ignore_errors=True)
            seconds[agent.name] = agent.install_cold(folder)
    rows.INSTALL_TIMES.write_text(json.dumps(seconds))
    for workload in rows.WORKLOADS:
        workload.fetch()


def cells(row: rows.Row) -> list[str]:
    figures = [f"{row.figures[agent]:,.{row.digits}f}" if agent in row.figures else "" for agent in AGENTS]
    if row.limit is None:
        return [row.measure, *figures, "", ""]
    result = "met" if row.figures[GREENPATCH] <= row.limit else "**missed**"
    return [row.measure, *figures, f"≤ {row.limit:,.{row.digits}f}{row.rule and f' ({row.rule})'}", result]


def main() -> None:
    groups = lab.start("benchmarks.peers", __doc__, rows.GROUPS, prepare)
    lab.print_heading(["Measure", *(agent.name for agent in AGENTS), "Target", "Result"])
    for name in groups:
        for row in rows.GROUPS[name]():
            lab.print_row(cells(row))


if __name__ == "__main__":
    main()

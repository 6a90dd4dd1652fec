"""The HTML report in Chromium. A second page frames it, acts on it and writes down what it saw."""

import html
import json
import os
import re
import subprocess

import pytest

from bot.report.pages import write_html
from tests.support.runs import EVENTS, FIXED, PATCH, long_run, poisoned

pytestmark = pytest.mark.rig

FLAGS = [
    *["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"],
    *[
        "--disable-background-networking",
        "--disable-component-update",
        "--host-resolver-rules=MAP * ~NOTFOUND",
    ],
    *["--allow-file-access-from-files", "--virtual-time-budget=5000", "--dump-dom"],
    *["--no-sandbox"] * (os.geteuid() == 0),
]
DRIVER = """<iframe src="report.html" width="%d" height="800"></iframe><output></output><script>
onload = async () => {
  const view = frames[0], page = view.document, one = (selector) => page.querySelector(selector);
  const shown = () => [...page.querySelectorAll(".entry")].filter((entry) => entry.offsetHeight);
  document.querySelector("output").textContent = JSON.stringify(await (async () => { %s })());
};
</script>"""


@pytest.fixture
def browse(tmp_path):
    def browse(script, outcome=FIXED, events=EVENTS, *, patch=PATCH, width=1200, dark=False):
        write_html(tmp_path / "report.html", outcome, events, patch)
        (tmp_path / "driver.html").write_text(DRIVER % (width, script))
        own = [
            f"--user-data-dir={tmp_path}/profile",
            f"--blink-settings=preferredColorScheme={int(not dark)}",
        ]
        command = ["chromium", *FLAGS, *own, (tmp_path / "driver.html").as_uri()]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
        return json.loads(html.unescape(re.search("<output>(.*?)</output>", done.stdout)[1]))

    return browse


def test_search_finds_one_of_500_steps_by_its_output(browse):
    script = """
        const before = shown().length;
        one("#search").value = "FOUND437x grep";
        one("#search").dispatchEvent(new Event("input"));
        return [before, shown().map((entry) => entry.id), one("#found").value];"""
    assert browse(script, events=long_run(500)) == [503, ["step-437"], "1 of 503"]


def test_errors_can_be_shown_alone_and_a_bar_of_the_chart_opens_its_step(browse):
    script = """
        one("#errors").click();
        const errors = shown().length;
        const moved = new Promise((resolve) => view.addEventListener("hashchange", resolve));
        one('svg a[href="#step-3"]').dispatchEvent(new MouseEvent("click"));
        await moved;
        return [errors, shown().filter((entry) => entry.open).map((entry) => entry.id)];"""
    assert browse(script) == [2, ["step-3"]]


@pytest.mark.parametrize(("dark", "colour"), [(False, "rgb(247, 248, 246)"), (True, "rgb(14, 19, 17)")])
def test_the_page_follows_the_colour_scheme(browse, dark, colour):
    assert browse("return view.getComputedStyle(page.body).backgroundColor;", dark=dark) == colour


def test_long_words_do_not_widen_the_page_on_a_phone(browse):
    script = """
        for (const details of page.querySelectorAll("details")) details.open = true;
        return page.documentElement.scrollWidth - page.documentElement.clientWidth;"""
    assert browse(script, *poisoned("w" * 300), patch=PATCH.replace("calc", "c" * 300), width=375) == 0


def test_each_line_of_the_diff_is_one_line_high(browse):
    assert (
        browse('return Math.max(...[...page.querySelectorAll(".diff tr")].map((row) => row.offsetHeight));')
        < 25
    )


def test_the_policy_stops_a_script_that_got_into_the_page(browse):
    script = """
        page.body.append(Object.assign(page.createElement("script"), {textContent: "window.ran = true"}));
        return ["ran" in view, one(".controls").hidden];"""
    assert browse(script) == [False, False]

import pytest

from bot.agent.head_start import MAX_MATCHES, file_map, head_start
from bot.deadline import Deadline
from bot.workspace.repository import Repository
from tests.support.projects import make_project

FILES = {
    "README.md": "Call parse_price.\n",
    "api/callers.py": "parse_price(1)\n" * (MAX_MATCHES + 1),
    "src/shop/cart.py": "class Cart:\r\n    def total(self):\r\n        return 1 / 0\r\n",
    "src/shop/price.py": "def parse_price(text):\n    return float(text)\n",
    "web/app.js": "export function renderCart() {\n  throw new Error();\n}\n",
}


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    folder = tmp_path_factory.mktemp("head-start")
    repository = Repository.clone(make_project(folder / "shop", FILES), folder / "clone", Deadline())
    return lambda task: head_start(repository, repository.resolve("HEAD"), task)


def test_a_task_that_names_nothing_gets_the_map_alone(start):
    assert start("It is slow.").split("\n") == [
        "Files (5):",
        "./: src/(2) api/(1) web/(1) README.md",
        "api/: callers.py",
        "src/shop/: cart.py price.py",
        "web/: app.js",
    ]


@pytest.mark.parametrize(
    ("task", "place"),
    [
        ('File "/venv/site-packages/shop/cart.py", line 3', "src/shop/cart.py:3: return 1 / 0"),
        (r'File "C:\Users\me\Shop\Cart.py", line 3', "src/shop/cart.py:3: return 1 / 0"),
        ("at x (/srv/web/app.js:2:9)", "web/app.js:2: throw new Error();"),
        ("https://example.org/o/r/blob/main/web/app.js#L2", "web/app.js:2: throw new Error();"),
        ("See price.py:999.", "src/shop/price.py"),
        ("parse_price is wrong", "src/shop/price.py:1: def parse_price(text):"),
        ("renderCart throws", "web/app.js:1: export function renderCart() {"),
        ("`total` is wrong", "src/shop/cart.py:2: def total(self):"),
    ],
)
def test_paths_frames_and_symbols_lead_to_their_places(start, task, place):
    assert start(task).endswith(f"The task names:\n{place}")


def test_a_frame_in_another_project_leads_nowhere(start):
    assert "names" not in start('File "/venv/site-packages/other/cart.py", line 3')


def test_the_map_of_a_huge_repository_stays_small():
    text = file_map([f"packages/p{n % 500}/src/module_{n}.ts" for n in range(100_000)] + ["odd\nname"])

    assert len(text) < 2000
    assert text.startswith("./: packages/(100000) 'odd\\nname'\n")

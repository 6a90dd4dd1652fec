import pytest

from bot.agent.head_start import MAX_MATCHES, file_map, head_start
from bot.deadline import Deadline
from bot.workspace.repository import Repository
from tests.support.projects import make_project

FILES = {
    "README.md": "## parse_price\n",
    "api/callers.py": "parse_price(1)\n" * (MAX_MATCHES + 1),
    "src/shop/cart.py": "class Cart:\r\n    def total(self):\r\n        return 1 / 0\r\n",
    "src/shop/price.py": "def parse_price(text):\n    return float(text)\n",
    "src/shop/tax.py": "def add_tax(price):\n" + "    price += 1\n" * 200 + "TAX_RATE = rates['flat_rate']\n",
    "tests/test_tax.py": "def add_tax(price): ...\n",
    "web/app.js": "export function renderCart() {\n  throw new Error();\n}\n",
}


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    folder = tmp_path_factory.mktemp("head-start")
    repository = Repository.clone(make_project(folder / "shop", FILES), folder / "clone", Deadline())
    return lambda task: head_start(repository, repository.resolve("HEAD"), task)


def test_a_task_that_names_nothing_gets_the_map_alone(start):
    assert start("It is slow.").split("\n") == [
        "Files (7):",
        "./: src/(3) api/(1) tests/(1) web/(1) README.md",
        "api/: callers.py",
        "src/shop/: cart.py price.py tax.py",
        "tests/: test_tax.py",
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
        ("parse_price is wrong", "src/shop/price.py:1-2, in full:\n" + FILES["src/shop/price.py"].strip()),
        ("renderCart throws", "web/app.js:1-3, in full:\n" + FILES["web/app.js"].strip()),
        ("`total` is wrong", "src/shop/cart.py:2-3, in full:\n    def total(self):\n        return 1 / 0"),
        ("`class Cart` is wrong", "src/shop/cart.py:1-3: class Cart:"),
        (
            "add_tax is wrong",
            "src/shop/tax.py:1-201: def add_tax(price):\nTests that use these: tests/test_tax.py",
        ),
        ("flat_rate is ignored", "src/shop/tax.py:202: TAX_RATE = rates['flat_rate']"),
        ("flat_rate is ignored by `Cart`", "src/shop/cart.py:1-3: class Cart:"),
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


def test_the_map_opens_neither_docs_nor_a_crowd_of_folders():
    crowd = [f"shop/messages/l{n}/shop.po" for n in range(30)]
    rows = file_map([*crowd, "shop/cart.py", "docs/index.md", "java/com/example/App.java"]).split("\n")

    assert [row.partition(":")[0] for row in rows] == ["./", "java/com/example/", "shop/", "shop/messages/"]

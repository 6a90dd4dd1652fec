import pytest

from bot.agent.outline import MAX_CHARS, definitions, last_line, outline

SOURCES = {
    "a.py": {
        "LIMIT = 3": "LIMIT",
        "    LOCAL = 3": None,
        "class Cart(Base):": "class Cart",
        "    async def total(self):": "def total",
    },
    "A.TS": {
        "export default class Cart<T> extends Base {": "class Cart",
        "  private async total(rate: number): Promise<number> {": "total",
        "  static async load(": "load",
        "  name(): string;": "name",
        "    if (rate) {": None,
        "    items.forEach(function (item) {": None,
        "export const add = async (a, b) => {": "add",
        "res.send = function send(body) {": "res.send",
        "export type Price = number;": "type Price",
        "describe('a cart', () => {": "describe('a cart'",
    },
    "a.go": {"type Cart struct {": "type Cart", "func (c *Cart) Total() int {": "func (c *Cart) Total"},
    "a.rs": {
        "impl<T> Display for Cart<T> {": "impl<T> Display for Cart<T>",
        "    pub(crate) async fn total(&self) {": "fn total",
        "    // fn old()": None,
    },
    "A.java": {
        "public final class Cart {": "class Cart",
        "    public static List<Item> items(int page) {": "items",
        "        return total(items,": None,
        "        int sum = total(items);": None,
    },
    "a.c": {
        "struct cart {": "struct cart",
        "static char *name(struct cart *c)": "name",
        "int declared(void);": None,
        "    else if (c) {": None,
    },
    "a.rb": {"module Shop": "module Shop", "  def self.empty?": "def self.empty?"},
    "a.md": {"## Install": "## Install", "text": None},
    "a.csv": {"def a,b": None},
}


@pytest.mark.parametrize("path", SOURCES)
def test_definitions_are_told_from_other_lines(path):
    expected = {number: label for number, label in enumerate(SOURCES[path].values(), 1) if label}

    assert {found.number: found.label for found in definitions(path, list(SOURCES[path]))} == expected


def test_an_outline_nests():
    lines = ["class A:", "    def b(self):", "        pass", "def c():"]

    assert outline("a.py", lines) == "1 class A\n 2 def b\n4 def c"


def test_a_crowded_outline_gives_up_its_inner_levels_first():
    lines = [line for n in range(100) for line in (f"class C{n}:", *["    def method(self): ..."] * 9)]

    rows = outline("a.py", lines).split("\n")

    assert rows[-2:] == ["991 class C99", "[900 more definitions are not listed.]"]


def test_a_flat_crowded_outline_still_reaches_the_end_of_the_file():
    text = outline("a.py", [f"def function_{n}(): ..." for n in range(5000)])

    assert len(text) < MAX_CHARS + 100
    assert int(text.split("\n")[-2].split()[0]) > 4950


@pytest.mark.parametrize(
    "source",
    [
        "def f(\n    a,\n) -> int:\n\n    return a",
        'def f():\n    return """\nflush left\n"""',
        "def f():\n# print(1)\n    return 1",
        "int f()\n{\n#if A\n  return 1;\n#endif\n}",
        "  def f\n    1\n  end",
        "const f = () => 1;",
    ],
)
def test_a_definition_ends_before_what_follows_it(source):
    lines = f"before\n{source}\n\n# About the next.\nend = 1".split("\n")

    assert "\n".join(lines[1 : last_line(lines, 2)]) == source

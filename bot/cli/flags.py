"""The settings as flags."""

from argparse import ArgumentParser, Namespace

from bot import settings
from bot.settings import Scope, Settings, hyphenated, scope


def add_settings(parser: ArgumentParser) -> None:
    parser.add_argument("--log-json", action="store_true", help="Log events to stderr as JSON lines.")
    group = parser.add_argument_group("settings")
    descriptions = settings.descriptions()
    for name, field in Settings.model_fields.items():
        if scope(name) is Scope.SECRET:
            continue
        flag, text = hyphenated(name), descriptions[name]
        summary = text if field.default in (None, ()) else f"{text} Default: {field.default}."
        if field.annotation is bool:
            group.add_argument(f"--{flag}", nargs="?", const="true", metavar="BOOL", help=summary)
            group.add_argument(f"--no-{flag}", dest=name, action="store_const", const="false")
        else:
            action = "append" if "tuple[str" in str(field.annotation) else "store"
            group.add_argument(f"--{flag}", action=action, metavar="VALUE", help=summary)


def settings_from(args: Namespace) -> Settings:
    """A flag that takes a list may be repeated."""
    given = {name: getattr(args, name, None) for name in Settings.model_fields}
    return settings.load({name: "\n".join(v) if isinstance(v, list) else v for name, v in given.items()})

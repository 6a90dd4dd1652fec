"""Every secret value that this process knows, for the redactor."""

import re
from collections.abc import Iterator, Mapping

from bot.models.connect import keys
from bot.settings import Settings

TOKEN_VARIABLES = ("GITHUB_TOKEN", "GH_TOKEN", "ACTIONS_RUNTIME_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN")
SECRET_NAME = re.compile(r"TOKEN|KEY|SECRET|PASS|CREDENTIAL|AUTH", re.IGNORECASE)
RANDOM_RUN = re.compile(r"(?=[a-z]*\d)[a-z\d]{12}", re.IGNORECASE)
"""Tells a token from a value such as `development`, which must stay usable in a change."""
LOGIN_IN_URL = re.compile(r"://((?:[^/\s:]*:([^/\s]{12,})|[^/\s]+))@")
"""The whole login, and the password alone where it is longer than a word such as `postgres`."""


def known_secrets(settings: Settings, environ: Mapping[str, str]) -> Iterator[str]:
    yield from keys(settings, environ)
    given = settings.api_key, settings.github_token, settings.app_private_key
    yield from (secret.get_secret_value() for secret in given if secret)
    for name, value in environ.items():
        passed = name in settings.pass_env and (SECRET_NAME.search(name) or RANDOM_RUN.search(value))
        if passed or name in TOKEN_VARIABLES:
            yield value
        # Set-up gets the proxy's address and the registries', and may print them.
        for login, password in LOGIN_IN_URL.findall(value):
            yield from (f"{login}@", password)

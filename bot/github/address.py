"""Where a repository is, on github.com or on an Enterprise Server."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlsplit

PUBLIC = "https://github.com"
BRANCH_STEM = "greenpatch"
_OWN_BRANCH = re.compile(rf"{BRANCH_STEM}(?:/|-(?:issue|fix|refactor)-)")


def is_own_branch(name: str) -> bool:
    """By its name. The form with a hyphen is for where the other cannot be made."""
    return bool(_OWN_BRANCH.match(name))


@dataclass(frozen=True)
class Address:
    server: str
    api: str
    repository: str

    @classmethod
    def of(cls, repository: str, environ: Mapping[str, str]) -> "Address":
        """Only the operator's variables name a host, since the token goes there."""
        server = (environ.get("GITHUB_SERVER_URL") or PUBLIC).rstrip("/")
        hosted = server == PUBLIC or server.endswith(".ghe.com")
        usual = server.replace("://", "://api.") if hosted else f"{server}/api/v3"
        return cls(server, (environ.get("GITHUB_API_URL") or usual).rstrip("/"), repository)

    @property
    def host(self) -> str:
        return urlsplit(self.server).hostname or ""

    @property
    def owner(self) -> str:
        return self.repository.partition("/")[0]

    @property
    def name(self) -> str:
        return self.repository.partition("/")[2]

    @property
    def url(self) -> str:
        return f"{self.server}/{self.repository}"

"""Files at the signed addresses that GitHub hands out. They get no token."""

import httpx

from bot.deadline import Deadline
from bot.github.api import patiently

MOST_LOG_BYTES = 200_000_000


def download(url: str, deadline: Deadline, keep: int, *, tail: bool = False) -> bytes:
    """At most `keep` bytes, of the start or of the end. Raises `ServiceError`."""

    def exchange() -> bytes:
        data = bytearray()
        with httpx.stream("GET", url, follow_redirects=True) as response:
            if not response.is_success:
                raise OSError(f"status {response.status_code}")  # httpx's own error quotes the signature
            for chunk in response.iter_bytes():
                data += chunk
                if tail:
                    del data[:-keep]
                if (not tail and len(data) >= keep) or response.num_bytes_downloaded > MOST_LOG_BYTES:
                    break
        return bytes(data[:keep])

    return patiently(exchange, deadline, "The download did not arrive")

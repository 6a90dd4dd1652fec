"""The images in an issue and its comments."""

import re
from collections.abc import Iterable
from html.parser import HTMLParser
from urllib.parse import urlsplit

from bot.errors import ServiceError
from bot.github.address import PUBLIC, Address
from bot.github.downloads import download
from bot.github.hub import Hub
from bot.models.messages import MAX_IMAGE_BYTES, Image

MOST_IMAGES = 5
_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
}


class _Sources(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.found: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        if tag == "img" and given.get("class") != "emoji" and (source := given.get("src")):
            self.found.append(source)


def has_image(markdown: str) -> bool:
    return "![" in markdown or "<img" in markdown.lower()


def fetch_images(hub: Hub, pages: Iterable[str]) -> tuple[tuple[Image, ...], str]:
    """The images of posts as GitHub rendered them, and a note on those that are missing."""
    sources = _Sources()
    for page in pages:
        sources.feed(page)
    urls = list(dict.fromkeys(sources.found))
    images, notes = [], []
    for number, url in enumerate(urls[:MOST_IMAGES], 1):
        try:
            images.append(_image(hub, url))
        except ServiceError as error:
            notes.append(f"Image {number} is missing. {error}")
    if len(urls) > MOST_IMAGES:
        notes.append(f"Only the first {MOST_IMAGES} of {len(urls)} images were fetched.")
    return tuple(images), "\n".join(notes)


def _image(hub: Hub, url: str) -> Image:
    if not _is_githubs(hub.address, url):
        raise ServiceError("It is not stored on GitHub.")
    data = download(url, hub.session.deadline, MAX_IMAGE_BYTES + 1)
    if len(data) > MAX_IMAGE_BYTES:
        raise ServiceError(f"It is larger than {MAX_IMAGE_BYTES:,} bytes.")
    for media_type, signature in _SIGNATURES.items():
        if re.match(signature, data, re.DOTALL):
            return Image(media_type, data)
    raise ServiceError("It is not a PNG, JPEG, GIF or WebP file.")


def _is_githubs(address: Address, url: str) -> bool:
    """Anyone can write an issue, so the runner must not fetch just any address that one names."""
    if url.startswith(f"{address.server}/"):
        return True
    domain = "githubusercontent.com" if address.server == PUBLIC else urlsplit(address.server).netloc
    return bool(re.match(rf"https://[a-z0-9-]+\.{re.escape(domain)}/", url))

"""An address that may be asked for, with its credentials kept apart from all that is shown."""

import re
from base64 import b64encode
from dataclasses import dataclass, field

from httpx import URL, InvalidURL

from sixway.errors import UserError
from sixway.inputs import limits
from sixway.inputs.web.lists import with_scheme

_SECRET = re.compile(
    r"([?&;](?:(?:[\w.-]*[_.-])?(?:token|secret|password|passwd|signature|credential)"
    r"|(?:access|auth)token|(?:api|access)[_-]?key|auth|jwt|sig|pwd|(?:j|php)?sess(?:ion)?_?id)=)"
    r"[^&;#]+",
    re.IGNORECASE,
)
_MALFORMED = "It is not a well-formed address."


@dataclass(frozen=True)
class Address:
    url: URL = field(repr=False)
    """Without a user name, a password or a fragment."""
    login: str | None = field(default=None, repr=False)
    """The `Authorization` header for the user name and password that were typed in it."""
    public_only: bool = False

    @classmethod
    def parse(cls, text: str) -> "Address":
        """Raises UserError, which never quotes the text."""
        url = _checked(None, with_scheme(text))
        pair = f"{url.username}:{url.password}".encode()
        login = f"Basic {b64encode(pair).decode()}" if url.userinfo else None
        return cls(_bare(url), login)

    @property
    def shown(self) -> str:
        return without_secrets(str(self.url))

    @property
    def host(self) -> str:
        """With its port, if that is not the usual one."""
        return self.url.netloc.decode()

    @property
    def port(self) -> int:
        return self.url.port or (443 if self.url.scheme == "https" else 80)

    def leading_to(self, text: str, from_public: bool) -> "Address":
        """Where a redirect or a sitemap here points. A login never leaves its host, nor HTTPS."""
        url = _bare(_checked(self.url, text))
        stays = url.netloc == self.url.netloc and url.scheme in (self.url.scheme, "https")
        return Address(url, self.login if stays else None, self.public_only or from_public)

    def robots(self) -> "Address":
        return Address(self.url.copy_with(raw_path=b"/robots.txt"))


def without_secrets(url: str) -> str:
    """Return the address with `hidden` for the value of each parameter such as `token`."""
    return _SECRET.sub(r"\1hidden", url)


def without_login(text: str) -> str:
    """For text that may be no well-formed address, so it errs towards cutting too much."""
    return without_secrets(re.sub(r"(?s)^([a-zA-Z][\w+.-]*://)?.*@", r"\1", text))


def _checked(base: URL | None, text: str) -> URL:
    _check_length(text)
    try:
        url = base.join(text.strip()) if base else URL(text.strip())
        if url.scheme not in ("http", "https"):
            raise UserError("Only addresses that begin with http:// or https:// are fetched.")
        has_port = url.port is None or 0 < url.port < 65_536
        if not (url.host and has_port) or b"%" in url.raw_host:
            raise UserError(_MALFORMED)
        _check_length(str(_bare(url)))  # Escapes make it longer.
    except (InvalidURL, ValueError):
        raise UserError(_MALFORMED) from None
    return url


def _check_length(text: str) -> None:
    if len(text) > limits.ADDRESS_LENGTH:
        raise UserError(f"The address is longer than {limits.ADDRESS_LENGTH:,} characters.")


def _bare(url: URL) -> URL:
    return url.copy_with(userinfo=b"", fragment=None, raw_path=url.raw_path)

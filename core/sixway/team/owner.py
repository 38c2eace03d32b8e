"""Tell the account that started the server from the machine's other accounts."""

import hmac
import os
import platform
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

import platformdirs

from sixway.paths import keep_private
from sixway.team.sockets import Address, is_own_connection, system_can_tell
from sixway.team.tokens import new_token, token_hash


@dataclass(frozen=True)
class Owner:
    key: str | None = field(default=None, repr=False)
    """For the printed address. There is none where the system can tell whose a connection is."""
    by_socket: bool = True

    @classmethod
    def here(cls, printed_key: str | None = None) -> "Owner":
        in_wsl = "WSL_DISTRO_NAME" in os.environ or "microsoft" in platform.release().lower()
        if not in_wsl and system_can_tell():
            return cls()
        # WSL relays every Windows account's connections through one program of root's.
        relayed = in_wsl and sys.platform == "linux" and os.geteuid() == 0
        return cls(printed_key or _lasting_key(), by_socket=not relayed)

    def is_behind(self, client: Address, server: Address, keys: Iterable[str]) -> bool:
        if any(map(self.has_key, keys)):
            return True
        return self.by_socket and is_own_connection(client, server)

    def has_key(self, offered: str) -> bool:
        return bool(self.key and hmac.compare_digest(token_hash(offered), token_hash(self.key)))

    def address(self, url: str) -> str:
        return f"{url}?key={self.key}" if self.key else url


def _lasting_key() -> str:
    """Kept where only this account can read it, so that tabs and bookmarks outlast a restart."""
    file, key = platformdirs.user_state_path("sixway") / "key", new_token()
    with suppress(OSError, UnicodeError):  # Without a home to keep it in, it lasts for this start.
        file.parent.mkdir(0o700, parents=True, exist_ok=True)
        file.touch(0o600)
        keep_private(file)
        if len(kept := file.read_text()) == len(key):
            return kept
        file.write_text(key)
    return key

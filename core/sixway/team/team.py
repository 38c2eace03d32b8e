"""How this server lets its team in."""

import hashlib
import hmac
import os
import unicodedata
from dataclasses import dataclass, field

MIN_PASSPHRASE = 12
_SUBJECT = "sub:"


@dataclass(frozen=True)
class Team:
    passphrase: str = field(default="", repr=False)
    members: tuple[str, ...] = ()
    """The allow-list for OIDC: addresses, `@domain`, or `sub:ID`."""
    oidc: bool = False

    @classmethod
    def from_environment(cls, oidc: bool = False) -> "Team":
        members = os.environ.get("SIXWAY_MEMBERS", "").replace(",", " ").split()
        return cls(os.environ.get("SIXWAY_PASSPHRASE", "").strip(), tuple(members), oidc)

    @property
    def configured(self) -> bool:
        """Half a configuration counts too, so that a mistake locks people out, not in."""
        return bool(self.passphrase or self.members or self.oidc)

    @property
    def takes_passphrase(self) -> bool:
        return len(self.passphrase) >= MIN_PASSPHRASE

    @property
    def problems(self) -> list[str]:
        found = []
        if self.passphrase and not self.takes_passphrase:
            found.append(f"SIXWAY_PASSPHRASE needs at least {MIN_PASSPHRASE} characters.")
        if self.oidc and not self.members:
            found.append("OIDC is configured, but SIXWAY_MEMBERS lists nobody.")
        if self.members and not self.oidc:
            found.append("SIXWAY_MEMBERS is set, but Streamlit's secrets have no [auth] section.")
        return found

    def is_passphrase(self, offered: str) -> bool:
        # Hashes are of one length, so the time taken tells nothing of the passphrase's.
        same = hmac.compare_digest(_hashed(offered), _hashed(self.passphrase))
        return same and self.takes_passphrase

    def proof(self, token: str) -> str:
        """Ties a sign-in to today's passphrase. Without the token it is no help in guessing it."""
        return hmac.new(token.encode(), _hashed(self.passphrase), "sha256").hexdigest()

    def lists(self, email: str | None, subject: str | None) -> bool:
        """`email` must be one that the provider has verified."""
        if not self.oidc:
            return False
        if subject and _SUBJECT + subject in self.members:
            return True
        # Lower-casing other scripts would make look-alikes equal: the Kelvin sign becomes "k".
        if not email or not email.isascii() or email.count("@") != 1:
            return False
        listed = {entry.lower() for entry in self.members}
        return bool(listed & {email.lower(), email[email.index("@") :].lower()})


def _hashed(phrase: str) -> bytes:
    typed = unicodedata.normalize("NFKC", phrase.strip())
    return hashlib.sha256(typed.encode(errors="replace")).digest()

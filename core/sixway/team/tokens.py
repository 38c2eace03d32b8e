"""Secrets that a browser holds, of which the store keeps only a hash."""

import hashlib
import secrets


def new_token() -> str:
    """192 random bits, in hex: chat programs cut a link short at a final `-` or `_`."""
    return secrets.token_hex(24)


def token_hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()

"""Agents' tokens that are known by their digest alone, and so need no keyring."""

import hashlib
import secrets

from handrail.journal import Journal


def new_token() -> str:
    return secrets.token_hex(24)  # never starts with a dash, which a command line would take for an option


class Digests:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def issue(self, grant_id: str) -> str:
        self.keep(grant_id, token := new_token())
        return token

    def keep(self, grant_id: str, token: str) -> None:
        self._journal.put_setting(_name(token), grant_id)
        self._journal.put_setting(f"has-digest/{grant_id}", "yes")

    def withdraw(self, token: str) -> None:
        self._journal.put_setting(_name(token), "")

    def grant_of(self, token: str) -> str:
        return self._journal.setting(_name(token)) or ""

    def has_any(self, grant_id: str) -> bool:
        return self._journal.setting(f"has-digest/{grant_id}") is not None


def _name(token: str) -> str:
    """A token is 192 random bits, so its digest gives nothing away."""
    return f"token-digest/{hashlib.sha256(token.encode(errors='surrogatepass')).hexdigest()}"

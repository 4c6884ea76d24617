"""Keys, tokens and encryption."""

from handrail.vault.vault import Vault

__all__ = ["Vault"]

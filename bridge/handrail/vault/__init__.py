"""Keys, tokens and encryption."""

from keyring.backend import KeyringBackend

from handrail.vault.vault import Vault

__all__ = ["KeyringBackend", "Vault"]

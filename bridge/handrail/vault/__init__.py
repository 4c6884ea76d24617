"""Keys, tokens and encryption."""

from keyring.backend import KeyringBackend
from keyring.backends.fail import Keyring as NoKeyring

from handrail.vault.keys import key_file
from handrail.vault.vault import Vault

__all__ = ["KeyringBackend", "NoKeyring", "Vault", "key_file"]

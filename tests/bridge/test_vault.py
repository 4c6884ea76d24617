import subprocess
import sys
from os import environ

import pytest
from keyring.backends import chainer, fail, null

from handrail.home import Home
from handrail.vault import Vault
from tests.support.keyrings import MemoryKeyring, file_keyring_env, run_with_gnome_keyring

COUNT_RUNS = """
from handrail.home import Home
from handrail.vault import Vault
vault = Vault(Home.find())
earlier = vault.get("runs")
runs = vault.unseal(bytes.fromhex(earlier)) if earlier else b""
vault.put("runs", vault.seal(runs + b"x").hex())
print(vault.lasting, len(runs))
"""


class WindowsSizedKeyring(MemoryKeyring):
    def set_password(self, service, username, password):
        if len(password.encode("utf-16-le")) > 2560:
            raise OSError("The stub received bad data")
        super().set_password(service, username, password)


class PlaintextKeyring(MemoryKeyring):
    pass


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path)


def test_keys_and_secrets_survive_a_restart_without_touching_the_home(home):
    keyring = MemoryKeyring()
    first = Vault(home, keyring)
    sealed = first.seal(b"12 Harbour Row")
    first.put("key", "a secret named like the vault's own entry")
    second = Vault(home, keyring)
    assert (second.lasting, second.warning) == (True, None)
    assert b"Harbour" not in sealed
    assert second.unseal(sealed) == b"12 Harbour Row"
    assert second.get("key") == "a secret named like the vault's own entry"
    assert second.fingerprint(b"card") == first.fingerprint(b"card") != first.fingerprint(b"other")
    assert not list(home.folder.iterdir())


def test_two_homes_share_nothing(home):
    keyring = MemoryKeyring()
    mine, other = Vault(home, keyring), Vault(Home(home.folder / "other"), keyring)
    mine.put("token", "mine")
    assert other.get("token") is None
    assert other.unseal(mine.seal(b"mine")) is None
    assert other.fingerprint(b"card") != mine.fingerprint(b"card")


def test_altered_or_shortened_bytes_do_not_unseal(home):
    vault = Vault(home, MemoryKeyring())
    sealed = vault.seal(b"earlier")
    assert sealed != vault.seal(b"earlier")
    for at in range(len(sealed)):
        assert vault.unseal(sealed[:at]) is None
        assert vault.unseal(sealed[:at] + bytes([sealed[at] ^ 1]) + sealed[at + 1 :]) is None


def test_forgetting_removes_a_secret_from_the_keyring_and_may_be_repeated(home):
    keyring = MemoryKeyring()
    vault = Vault(home, keyring)
    vault.put("token", "secret")
    vault.forget("token")
    vault.forget("token")
    assert vault.get("token") is None
    assert vault.lasting
    assert "secret" not in keyring.entries.values()


def locked():
    keyring = MemoryKeyring()
    keyring.locked = True
    return keyring


@pytest.mark.parametrize(
    ("make", "cause"),
    [(fail.Keyring, "No system"), (null.Keyring, "No system"), (locked, "locked"), (PlaintextKeyring, "not protect")],
)
def test_without_a_usable_keyring_keys_live_in_memory_and_the_cost_is_said(home, make, cause):
    keyring = make()
    vault = Vault(home, keyring)
    vault.put("token", "secret")
    assert not vault.lasting
    assert cause in vault.warning.en
    assert "After a restart" in vault.warning.en
    assert (vault.get("token"), vault.unseal(vault.seal(b"x"))) == ("secret", b"x")
    assert not getattr(keyring, "entries", None)
    assert Vault(home, keyring).unseal(vault.seal(b"x")) is None


def test_a_plain_text_keyring_in_a_chain_is_passed_over(home, monkeypatch):
    plain, sound = PlaintextKeyring(), MemoryKeyring()
    monkeypatch.setattr(chainer.ChainerBackend, "backends", [plain, sound])
    assert Vault(home, chainer.ChainerBackend()).lasting
    assert sound.entries
    assert not plain.entries


def test_a_keyring_that_locks_later_loses_nothing_in_this_run(home):
    keyring = MemoryKeyring()
    vault = Vault(home, keyring)
    keyring.locked = True
    vault.put("token", "secret")
    assert vault.get("token") == "secret"
    assert "locked" in vault.warning.en


def test_a_damaged_key_is_reported_and_not_replaced(home):
    keyring = MemoryKeyring()
    Vault(home, keyring)
    keyring.entries = dict.fromkeys(keyring.entries, "not a key")
    assert "damaged" in Vault(home, keyring).warning.en
    assert list(keyring.entries.values()) == ["not a key"]


def test_the_keyring_named_in_the_environment_is_used(tmp_path):
    environment = environ | file_keyring_env(tmp_path / "keyring.json")
    runs = [subprocess.check_output([sys.executable, "-c", COUNT_RUNS], env=environment, text=True) for _ in range(2)]
    assert runs == ["True 0\n", "True 1\n"]


@pytest.mark.skipif(sys.platform != "linux", reason="GNOME Keyring is Linux's")
def test_keys_survive_a_restart_of_a_real_keyring(tmp_path):
    runs = [run_with_gnome_keyring(tmp_path, [sys.executable, "-c", COUNT_RUNS]) for _ in range(2)]
    assert runs == ["True 0\n", "True 1\n"]


def test_a_token_longer_than_one_keyring_entry_is_kept_whole_and_leaves_nothing_behind(home):
    keyring = WindowsSizedKeyring()
    vault, empty = Vault(home, keyring), set(keyring.entries)
    for secret in ("a" * 5000, "🔑" * 1280, "b" * 640, "short", ""):
        vault.put("token", secret)
        assert (Vault(home, keyring).get("token"), vault.lasting) == (secret, True)
    vault.put("token", "c" * 5000)
    vault.forget("token")
    assert set(keyring.entries) == empty

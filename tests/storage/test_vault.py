import base64
import json
import os
from urllib.parse import quote

import keyring
import pytest
from hypothesis import given
from hypothesis import strategies as st
from keyring.backend import KeyringBackend

from sheaf.errors import SheafError
from sheaf.storage.vault import Secret, Vault

VALUE = 'tok/3f9+Qx"7Lm2_Zp8Rw5Vb1Nc6'
URL = "https://api.example.com/v1"


def unlocked(passphrase="芝麻开门 open"):
    vault = Vault()
    vault.unlock(passphrase)
    return vault


def code_of(call, *arguments):
    with pytest.raises(SheafError) as raised:
        call(*arguments)
    return raised.value.code


@pytest.fixture
def vault(monkeypatch):
    monkeypatch.setattr("sheaf.storage.vault.ARGON_KIBIBYTES", 64)
    vault = unlocked()
    vault.set("erp", f"{VALUE}\r\n", "API.example.com")
    return vault


def test_a_secret_is_stored_encrypted_and_listed_by_name(vault):
    assert VALUE not in vault.path.read_text() + repr(vault.reveal("erp", URL))
    assert os.name == "nt" or vault.path.stat().st_mode & 0o077 == 0
    assert Vault().hosts() == {"erp": "api.example.com"}
    assert unlocked().reveal("erp", URL).value == VALUE
    vault.remove("erp")
    assert code_of(vault.reveal, "erp", URL) == "secret.unknown"


def test_no_passphrase_or_a_wrong_one_opens_nothing(vault):
    assert Vault().needs_passphrase
    assert code_of(Vault().reveal, "erp", URL) == "vault.locked"
    assert code_of(unlocked, "wrong") == "vault.refused"
    assert code_of(vault.unlock, "wrong") == "vault.refused"
    assert vault.reveal("erp", URL).value == VALUE


def test_with_neither_keyring_nor_passphrase_nothing_is_stored():
    assert code_of(Vault().set, "erp", VALUE, URL) == "vault.locked"
    assert not Vault().path.exists()


def test_the_key_can_live_in_the_systems_keyring():
    kept = {}

    class InMemory(KeyringBackend):
        priority = 0

        def get_password(self, service, username):
            return kept.get((service, username))

        def set_password(self, service, username, password):
            kept[service, username] = password

    before = keyring.get_keyring()
    keyring.set_keyring(InMemory())
    try:
        assert not Vault().needs_passphrase
        Vault().set("erp", VALUE, URL)
        assert Vault().reveal("erp", URL).value == VALUE
        kept.clear()
        assert code_of(Vault().reveal, "erp", URL) == "vault.no_key"
    finally:
        keyring.set_keyring(before)


@pytest.mark.parametrize("part", ["hosts", "sealed", "nonce", "salt", "cut"])
def test_a_tampered_vault_is_refused_and_left_as_it_is(vault, part):
    stored = json.loads(vault.path.read_text())
    if part == "hosts":
        stored["hosts"]["erp"] = "other.example.com"
    elif part != "cut":
        stored[part] = ("B" if stored[part][0] == "A" else "A") + stored[part][1:]
    text = json.dumps(stored)[: -9 if part == "cut" else None]
    vault.path.write_text(text)
    assert code_of(vault.reveal, "erp", "https://other.example.com") == "vault.refused"
    assert code_of(vault.set, "new", VALUE, URL) == "vault.refused"
    assert vault.path.read_text() == text


@pytest.mark.parametrize(
    "url",
    [
        "https://example.com/",
        "https://api.example.com.example.org/",
        "https://api.example.com@example.org/",
        "https://api.example.com:8443/",
        "http://api.example.com/",
    ],
)
def test_a_secret_is_given_for_its_own_host_only(vault, url):
    assert code_of(vault.reveal, "erp", url) == "secret.other_host"


def test_plain_http_is_for_this_computer_or_a_host_saved_that_way(vault):
    vault.set("here", VALUE, "127.0.0.1:8000")
    vault.set("office", VALUE, "http://erp.example.com/api")
    assert vault.reveal("here", "http://127.0.0.1:8000/rows").value == VALUE
    assert vault.reveal("office", "http://erp.example.com/rows").value == VALUE
    assert code_of(vault.reveal, "here", "http://127.0.0.1:8001/") == "secret.other_host"


@pytest.mark.parametrize(
    ("name", "value", "host", "code"),
    [
        ("a b", VALUE, URL, "secret.bad_name"),
        ("erp", "", URL, "secret.bad_value"),
        ("erp", "two\nlines here", URL, "secret.bad_value"),
        ("erp", VALUE, "https://", "secret.bad_host"),
    ],
)
def test_a_mistyped_secret_changes_nothing(vault, name, value, host, code):
    assert code_of(vault.set, name, value, host) == code
    assert vault.reveal("erp", URL).value == VALUE


@pytest.mark.parametrize(
    "echo",
    [
        VALUE,
        quote(VALUE, safe=""),
        json.dumps(VALUE),
        f"{VALUE[:14]}***",
        base64.b64encode(f"user:{VALUE}".encode()).decode(),
    ],
)
def test_an_echo_is_replaced_by_the_name(echo):
    scrubbed = Secret("erp", VALUE).scrub({"error": [f"Bad key {echo}."]})["error"][0]
    assert scrubbed.startswith("Bad key ")
    assert "[secret erp]" in scrubbed
    assert len(scrubbed) < 36


@given(st.text("ab", min_size=6, max_size=20), st.lists(st.text("abc", max_size=9), max_size=4))
def test_no_text_keeps_the_secret(value, between):
    assert value not in Secret("K", value).scrub(value.join(between))

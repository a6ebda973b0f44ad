"""Secrets, encrypted outside every workspace.

One AES-256-GCM message holds every secret, and the list of names and hosts is its associated
data. So names can be listed without the key, yet a changed host fails like a changed secret.
"""

import base64
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, TypeVar
from urllib.parse import SplitResult, quote, quote_plus, urlsplit

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from sheaf.errors import NotFoundError, SheafError
from sheaf.storage.atomic import replacing
from sheaf.storage.places import home

T = TypeVar("T")

KEYRING_SERVICE = "sheaf-vault"
# Argon2id as RFC 9106 recommends where memory is limited.
ARGON_KIBIBYTES, ARGON_PASSES, ARGON_LANES = 64 * 1024, 3, 4
# A shorter secret could not be told from ordinary text when a server echoes it.
MIN_SECRET_CHARACTERS = 6
MAX_SECRET_CHARACTERS = 16_384
# Servers echo part of a refused key, as in "sk-abcdefgh***wxyz". This much of one is hidden too.
REVEALING_CHARACTERS = 12

LOOPBACK = ("localhost", "127.0.0.1", "::1")

_NAME = re.compile(r"[\w.-]{1,100}")
_PORTS = {"http": 80, "https": 443}


class Secret(Struct, frozen=True):
    """A secret in the open, for the length of one call. Printing it shows the name."""

    name: str
    value: str

    def __repr__(self) -> str:
        return f"[secret {self.name}]"

    def scrub(self, data: T) -> T:
        """Text or JSON with the name in place of the secret, however a server spelt it."""
        cleaned: Any = data
        if isinstance(data, str):
            for spelling in _spellings(self.value):
                cleaned = _hide(cleaned, spelling, repr(self))
        elif isinstance(data, list):
            cleaned = [self.scrub(item) for item in data]
        elif isinstance(data, dict):
            cleaned = {self.scrub(key): self.scrub(item) for key, item in data.items()}
        elif isinstance(data, int) and self.value in str(data):
            cleaned = repr(self)
        result: T = cleaned
        return result


def _spellings(value: str) -> list[str]:
    raw = value.encode()
    escaped = json.dumps(value)[1:-1]
    spellings = [value, quote(value, safe=""), quote_plus(value), escaped, raw.hex()]
    spellings.append(escaped.replace("/", "\\/"))
    for shift in range(3):  # Inside a longer base64 text, the secret starts at any of 3 offsets.
        whole = raw[shift : shift + (len(raw) - shift) // 3 * 3]
        spellings += [base64.b64encode(whole).decode(), base64.urlsafe_b64encode(whole).decode()]
    return [each for each in dict.fromkeys(spellings) if len(each) >= MIN_SECRET_CHARACTERS]


def _hide(text: str, spelling: str, mark: str) -> str:
    """Replace every stretch of `text` that repeats a revealing part of `spelling`."""
    size = min(REVEALING_CHARACTERS, len(spelling))
    starts = sorted(
        found.start()
        for part in {spelling[at : at + size] for at in range(len(spelling) - size + 1)}
        if part in text
        for found in re.finditer(f"(?={re.escape(part)})", text)
    )
    pieces, end = [], -1
    for start in starts:
        if start > end:
            pieces += [text[max(end, 0) : start], mark]
        end = start + size
    return "".join(pieces) + text[max(end, 0) :]


class _File(Struct, frozen=True, forbid_unknown_fields=True):
    lock: Literal["keyring", "passphrase"]
    salt: bytes  # For a passphrase, Argon2's salt. For the keyring, the name of the key.
    hosts: dict[str, str] = {}
    nonce: bytes = b""
    sealed: bytes = b""

    @property
    def header(self) -> bytes:
        return msgspec.json.encode((self.lock, self.salt, sorted(self.hosts.items())))


class Vault:
    """The key is in the system's keyring, or comes from a passphrase if one is given first."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or home() / "vault.json"
        self._passphrase = os.environ.get("SHEAF_PASSPHRASE") or None
        self._keys: dict[bytes, bytes] = {}

    def hosts(self) -> dict[str, str]:
        """Each secret's name, and the host that it may go to."""
        stored = self._load()
        return {} if stored is None else dict(sorted(stored.hosts.items()))

    def host(self, name: str) -> str:
        if (host := self.hosts().get(name)) is None:
            raise _unknown(name)
        return host

    @property
    def needs_passphrase(self) -> bool:
        if self._passphrase is not None:
            return False
        stored = self._load()
        return not _has_keyring() if stored is None else stored.lock == "passphrase"

    def unlock(self, passphrase: str) -> None:
        """Give the vault's passphrase, or choose it if there is no vault yet."""
        before = self._passphrase, self._keys
        self._passphrase, self._keys = passphrase or None, {}
        try:
            if (stored := self._load()) is not None:
                self._open(stored)
        except SheafError:
            self._passphrase, self._keys = before
            raise

    def set(self, name: str, value: str, host: str) -> None:
        """`host` is "api.example.com", "localhost:8000" or a whole address."""
        value = value.strip()
        _check(name, value)
        host = host_of(host)
        with self._changing() as (values, hosts):
            values[name], hosts[name] = value, host

    def remove(self, name: str) -> None:
        self.host(name)
        with self._changing() as (values, hosts):
            del values[name], hosts[name]

    def reveal(self, name: str, url: str) -> Secret:
        """The secret, for one call to `url`. Any host but its own is refused."""
        stored = self._load()
        if stored is None or name not in stored.hosts:
            raise _unknown(name)
        value = self._open(stored)[name]
        check_destination(name, stored.hosts[name], url)
        return Secret(name, value)

    def _load(self) -> _File | None:
        try:
            return msgspec.json.decode(self.path.read_bytes(), type=_File)
        except FileNotFoundError:
            return None
        except (OSError, ValueError):
            raise self._refused(None) from None

    def _open(self, stored: _File) -> dict[str, str]:
        from cryptography.exceptions import InvalidTag
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        try:
            opened = AESGCM(self._key(stored)).decrypt(stored.nonce, stored.sealed, stored.header)
        except (InvalidTag, ValueError):
            raise self._refused(stored) from None
        return msgspec.json.decode(opened, type=dict[str, str])

    @contextmanager
    def _changing(self) -> Iterator[tuple[dict[str, str], dict[str, str]]]:
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM
        from filelock import FileLock

        with FileLock(self.path.with_suffix(".lock")):
            stored = self._load()
            values = {} if stored is None else self._open(stored)
            stored = stored or self._create()
            hosts = dict(stored.hosts)
            yield values, hosts
            stored = replace(stored, hosts=hosts, nonce=os.urandom(12))
            cipher = AESGCM(self._key(stored))
            sealed = cipher.encrypt(stored.nonce, msgspec.json.encode(values), stored.header)
            with replacing(self.path) as partial:
                partial.touch(mode=0o600)
                partial.write_bytes(msgspec.json.encode(replace(stored, sealed=sealed)))

    def _create(self) -> _File:
        import keyring
        from keyring.errors import KeyringError

        salt = os.urandom(16)
        if self._passphrase is not None:
            return _File("passphrase", salt)
        try:
            keyring.set_password(KEYRING_SERVICE, salt.hex(), os.urandom(32).hex())
        except KeyringError:
            raise _locked() from None
        return _File("keyring", salt)

    def _key(self, stored: _File) -> bytes:
        if stored.salt not in self._keys:
            from_keyring = stored.lock == "keyring"
            key = self._from_keyring(stored) if from_keyring else self._from_passphrase(stored)
            self._keys[stored.salt] = key
        return self._keys[stored.salt]

    def _from_passphrase(self, stored: _File) -> bytes:
        import unicodedata

        from cryptography.hazmat.primitives.kdf.argon2 import Argon2id

        if self._passphrase is None:
            raise _locked()
        argon = Argon2id(
            salt=stored.salt,
            length=32,
            iterations=ARGON_PASSES,
            lanes=ARGON_LANES,
            memory_cost=ARGON_KIBIBYTES,
        )
        return argon.derive(unicodedata.normalize("NFKC", self._passphrase).encode())

    def _from_keyring(self, stored: _File) -> bytes:
        import keyring
        from keyring.errors import KeyringError

        try:
            key = keyring.get_password(KEYRING_SERVICE, stored.salt.hex())
        except KeyringError:
            key = None
        if key is None:
            raise SheafError(
                "vault.no_key",
                f"The system's keyring did not give the key to {self.path}. Unlock the keyring,"
                " or delete that file and save the secrets again.",
                f"系统钥匙串未提供 {self.path} 的密钥。请解锁钥匙串，或删除该文件后重新保存密钥。",
            )
        return bytes.fromhex(key)

    def _refused(self, stored: _File | None) -> SheafError:
        typed = stored is not None and stored.lock == "passphrase"
        return SheafError(
            "vault.refused",
            f"{'The passphrase is wrong, or ' if typed else ''}{self.path} was changed or damaged,"
            " so no secret was used. Restore that file, or delete it and save the secrets again.",
            f"{'口令不正确，或 ' if typed else ''}{self.path} 已被改动或损坏，因此未使用任何密钥。"
            "请恢复该文件，或删除后重新保存密钥。",
        )


def _split(address: str) -> SplitResult:
    return urlsplit(address if "//" in address else f"//{address}")


def host_of(address: str) -> str:
    """The host, with the port if the address names one, and "http://" if it says so."""
    address = address.strip()
    try:
        parts = _split(address)
        name, port = parts.hostname, parts.port
    except ValueError:
        name = None
    if not name or any(character.isspace() for character in name):
        raise SheafError(
            "secret.bad_host",
            f'"{address}" is not a host. Give one such as api.example.com.',
            f"“{address}”不是主机名。请填写类似 api.example.com 的地址。",
        )
    host = f"[{name}]" if ":" in name else name
    return ("http://" if parts.scheme == "http" else "") + host + (f":{port}" if port else "")


def check_destination(name: str, host: str, url: str) -> None:
    """A secret goes to its own host and port, unencrypted only if it was saved that way."""
    saved, asked = _split(host), _split(host_of(url))
    scheme = urlsplit(url).scheme
    local = asked.hostname in LOOPBACK
    usual = _PORTS.get(scheme)
    same_port = (saved.port or usual) == (asked.port or usual) or (local and saved.port is None)
    safe = scheme == "https" or (scheme == "http" and (local or saved.scheme == "http"))
    if not (saved.hostname == asked.hostname and same_port and safe):
        raise SheafError(
            "secret.other_host",
            f"The secret {name} was saved for {host}, so it was not sent to {host_of(url)}."
            " Correct the address, or save a secret for that host.",
            f"密钥 {name} 只用于 {host}，因此未发送到 {host_of(url)}。"
            "请更正地址，或为该主机另存一个密钥。",
        )


def _check(name: str, value: str) -> None:
    if not _NAME.fullmatch(name):
        raise SheafError(
            "secret.bad_name",
            "A secret's name is up to 100 letters, digits, dots, dashes and underscores.",
            "密钥名称最多 100 个字符，只能包含文字、数字、点、短横线和下划线。",
        )
    if not (MIN_SECRET_CHARACTERS <= len(value) <= MAX_SECRET_CHARACTERS and value.isprintable()):
        raise SheafError(
            "secret.bad_value",
            f"A secret is one line of {MIN_SECRET_CHARACTERS} to {MAX_SECRET_CHARACTERS}"
            " characters. Copy it again.",
            f"密钥应为一行，长度在 {MIN_SECRET_CHARACTERS} 到 {MAX_SECRET_CHARACTERS} 个字符之间。"
            "请重新复制。",
        )


def _has_keyring() -> bool:
    import keyring
    from keyring.backends import fail, null

    return not isinstance(keyring.get_keyring(), fail.Keyring | null.Keyring)


def _locked() -> SheafError:
    return SheafError(
        "vault.locked",
        "The vault needs its passphrase. Unlock it in Settings, or set SHEAF_PASSPHRASE.",
        "保险库需要口令。请在设置中解锁，或设置环境变量 SHEAF_PASSPHRASE。",
    )


def _unknown(name: str) -> NotFoundError:
    return NotFoundError(
        "secret.unknown",
        f"There is no secret named {name}. Save it with `sheaf secret set {name} --host HOST`.",
        f"没有名为 {name} 的密钥。请用 `sheaf secret set {name} --host 主机` 保存。",
    )

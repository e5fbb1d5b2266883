"""The algorithms that the SSH config allows, of those that asyncssh has."""

from collections.abc import Iterable
from dataclasses import dataclass

from asyncssh import encryption, kex, mac, public_key

from profdeck.transport.ssh.options import HostOptions
from profdeck.transport.ssh_config import matches

# With these, asyncssh moves a report faster than with its own first choice.
_FAST_CIPHERS = (b"aes128-gcm@openssh.com", b"aes256-gcm@openssh.com")


@dataclass(frozen=True, kw_only=True)
class Algorithms:
    """Each list is in the order of preference."""

    key_exchanges: tuple[str, ...]
    ciphers: tuple[str, ...]
    macs: tuple[str, ...]
    host_keys: tuple[str, ...]
    user_keys: tuple[str, ...]
    authorities: tuple[str, ...]


def allowed_algorithms(options: HostOptions) -> Algorithms:
    def allowed(keyword: str, known: Iterable[bytes], usual: Iterable[bytes]) -> tuple[str, ...]:
        directive = options.get(keyword)
        if directive is None:
            return _names(usual)
        if chosen := _chosen(directive.words[0], _names(known), _names(usual)):
            return chosen
        raise directive.error("allows no algorithm that profdeck has")

    keys = [*public_key.get_certificate_algs(), *public_key.get_public_key_algs()]
    usual_keys = [
        *public_key.get_default_certificate_algs(),
        b"ssh-ed25519",
        *public_key.get_default_public_key_algs(),
    ]
    return Algorithms(
        key_exchanges=allowed("kexalgorithms", kex.get_kex_algs(), kex.get_default_kex_algs()),
        ciphers=allowed(
            "ciphers",
            encryption.get_encryption_algs(),
            [*_FAST_CIPHERS, *encryption.get_default_encryption_algs()],
        ),
        macs=allowed("macs", mac.get_mac_algs(), mac.get_default_mac_algs()),
        host_keys=allowed("hostkeyalgorithms", keys, usual_keys),
        user_keys=allowed("pubkeyacceptedalgorithms", keys, usual_keys),
        authorities=allowed(
            "casignaturealgorithms",
            public_key.get_ca_signature_algs(),
            public_key.get_default_ca_signature_algs(),
        ),
    )


def _names(algorithms: Iterable[bytes]) -> tuple[str, ...]:
    return tuple(name.decode() for name in dict.fromkeys(algorithms))


def _chosen(wish: str, known: tuple[str, ...], usual: tuple[str, ...]) -> tuple[str, ...]:
    """asyncssh reads this notation too, but fails on a name that only ssh has."""
    patterns = wish.lstrip("+-^").split(",")
    named = [name for pattern in patterns for name in known if matches(name, [pattern])]
    by_prefix = {
        "+": [*usual, *named],
        "^": [*named, *usual],
        "-": [name for name in usual if name not in named],
    }
    return tuple(dict.fromkeys(by_prefix.get(wish[:1], named)))

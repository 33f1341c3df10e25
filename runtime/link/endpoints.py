"""What an endpoint's text says about who can reach it."""

import ipaddress
from typing import Any

from touchline.runtime.data import schema
from touchline.runtime.errors import TouchlineError


def host_of(endpoint: str) -> str | None:
    """The ADDRESS of tcp://ADDRESS:PORT, or None for ipc://PATH."""
    transport, _, address = endpoint.partition("://")
    if transport == "ipc" and address:
        return None
    host, _, port = address.rpartition(":")
    if transport != "tcp" or not host or not (port == "*" or (port.isdecimal() and int(port) < 2**16)):
        raise TouchlineError(f"{endpoint!r} is no endpoint: write tcp://ADDRESS:PORT or ipc://PATH")
    return host.lower()


def is_private(endpoint: str) -> bool:
    """Whether only this computer can reach the endpoint."""
    host = host_of(endpoint)
    if host is None:
        return not endpoint.startswith("ipc://@")  # an abstract socket has no permissions
    try:
        return host == "localhost" or ipaddress.IPv4Address(host).is_loopback
    except ValueError:
        return False


def check_address(value: Any, where: str) -> str:
    try:
        return str(ipaddress.IPv4Address(schema.text()(value, where)))
    except ValueError:
        raise schema.invalid(where, "an IPv4 address, such as 10.0.0.1", value) from None

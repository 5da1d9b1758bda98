"""Which of this computer's addresses a phone on the home network can reach."""

import re
import subprocess
import sys
from contextlib import suppress
from ipaddress import IPv4Address
from pathlib import Path

import ifaddr

#: A VPN takes the default route, but does not lead to the home network.
TUNNEL = re.compile(
    r"^(u?tun|tap|wg|ppp|ipsec|zt)|vpn|wireguard|wintun|tunnel|tailscale|nordlynx|zerotier", re.IGNORECASE
)
#: These lead to containers and virtual machines, unless one has the default route.
VIRTUAL = re.compile(r"^(docker|br-|virbr|veth|vbox|vmnet|bridge|lx[cd]|podman)|virtual|vmware", re.IGNORECASE)
#: How each system prints its routes, and where a default route names its adapter or its address, and its metric.
ROUTE_COMMANDS = {"darwin": ["/sbin/route", "-n", "get", "default"], "win32": ["route", "print", "-4", "0.0.0.0"]}
LINUX_ROUTES = Path("/proc/net/route")
DEFAULT_ROUTE = {
    "darwin": r"^ *interface: (\S+)()",
    "win32": r"^ *0\.0\.0\.0 +0\.0\.0\.0 .* ([\d.]+) +(\d+)\s*$",
    "linux": r"^(\S+)\t0{8}\t\w+\t\w+\t\d+\t\d+\t(\d+)\t0{8}\t",
}


def own_addresses() -> dict[str, ifaddr.Adapter]:
    return {ip.ip: adapter for adapter in ifaddr.get_adapters() for ip in adapter.ips if isinstance(ip.ip, str)}


def home_addresses() -> list[str]:
    """Private addresses, the likeliest first: that of the default route with the lowest metric, unless it is a VPN."""
    own, costs = own_addresses(), _default_routes()

    def rank(address: str) -> tuple[object, ...]:
        name = own[address].nice_name
        cost = costs.get(address, costs.get(own[address].name))
        # Routers hand out 192.168, or else 10. Containers and virtual machines mostly take 172.
        unusual = not address.startswith("192."), not address.startswith("10.")
        return bool(TUNNEL.search(name)), cost is None, cost or 0, bool(VIRTUAL.search(name)), unusual

    private = (ip for ip in map(IPv4Address, own) if ip.is_private and not ip.is_loopback and not ip.is_link_local)
    return sorted(map(str, private), key=rank)


def _default_routes() -> dict[str, int]:
    """Each default route's metric, by its adapter's name or address. This only reads the routing table."""
    with suppress(OSError, subprocess.SubprocessError):
        if command := ROUTE_COMMANDS.get(sys.platform):
            table = subprocess.run(command, capture_output=True, timeout=5).stdout.decode(errors="replace")
        else:
            table = LINUX_ROUTES.read_text()
        routes = re.findall(DEFAULT_ROUTE.get(sys.platform, DEFAULT_ROUTE["linux"]), table, re.MULTILINE)
        return {adapter: int(cost or 0) for adapter, cost in routes}
    return {}

"""Each system's adapters and routes, as it prints them."""

from types import SimpleNamespace

import ifaddr
import pytest

from referee.errors import InputError
from referee.web.phones.addresses import home_addresses
from referee.web.phones.viewers import invite

LINUX = """Iface\tDestination\tGateway \tFlags\tRefCnt\tUse\tMetric\tMask\t\tMTU\tWindow\tIRTT
tun0\t00000000\t0100080A\t0003\t0\t0\t50\t00000000\t0\t0\t0
wlan0\t00000000\t010A14AC\t0003\t0\t0\t600\t00000000\t0\t0\t0
virbr0\t007AA8C0\t00000000\t0001\t0\t0\t0\t00FFFFFF\t0\t0\t0
"""
MACOS = "   route to: default\ndestination: default\n    gateway: 172.20.10.1\n  interface: en0\n      flags: <UP>\n"
WINDOWS = """Aktive Routen:\r
     Netzwerkziel    Netzwerkmaske          Gateway    Schnittstelle Metrik\r
          0.0.0.0          0.0.0.0   Auf Verbindung         10.8.0.2      5\r
          0.0.0.0          0.0.0.0      172.20.10.1      172.20.10.4     35\r
St\xe4ndige Routen:\r
          0.0.0.0          0.0.0.0    192.168.122.2  Standard\r
"""


@pytest.fixture
def having(monkeypatch, tmp_path):
    def pretend(adapters, platform="linux", routes=""):
        found = [ifaddr.Adapter(name, name, [ifaddr.IP(address, 24, name)]) for name, address in adapters.items()]
        (tmp_path / "route").write_text(routes)
        monkeypatch.setattr("ifaddr.get_adapters", lambda: found)
        monkeypatch.setattr("sys.platform", platform)
        monkeypatch.setattr("referee.web.phones.addresses.LINUX_ROUTES", tmp_path / "route")
        monkeypatch.setattr("subprocess.run", lambda *_, **__: SimpleNamespace(stdout=routes.encode("cp850")))

    return pretend


@pytest.mark.parametrize(
    ("platform", "routes", "names"),
    [
        ("linux", LINUX, ("tun0", "virbr0", "wlan0")),
        ("darwin", MACOS, ("utun4", "bridge100", "en0")),
        ("win32", WINDOWS, ("WireGuard Tunnel", "Unknown Adapter", "Hyper-V Virtual Ethernet Adapter")),
    ],
)
def test_the_default_route_comes_first_unless_it_is_a_vpn(having, platform, routes, names):
    having(dict(zip(names, ("10.8.0.2", "192.168.122.1", "172.20.10.4"), strict=True)), platform, routes)
    assert home_addresses() == ["172.20.10.4", "192.168.122.1", "10.8.0.2"]


def test_phones_are_invited_to_the_home_network_even_if_it_has_no_route(having):
    others = {"lo": "127.0.0.1", "six": ("::1", 0, 0), "usb0": "169.254.3.4", "vboxnet0": "192.168.56.1"}
    having(others | {"eth1": "172.17.0.1", "wlan0": "192.168.1.4"})
    assert invite().address == "192.168.1.4"
    assert invite().token != invite().token
    with pytest.raises(InputError, match="not an address of this computer"):
        invite("192.168.1.5")
    having({"lo": "127.0.0.1"})
    with pytest.raises(InputError, match="no home network"):
        invite()

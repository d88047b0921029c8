from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

SOCKET = "/_nicegui_ws/socket.io/?EIO=4&transport=websocket"
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


def get(address, path, headers):
    with closing(HTTPConnection(urlsplit(address).netloc, timeout=60)) as connection:
        connection.request("GET", path, headers=headers)
        return connection.getresponse()


def test_the_page_itself_is_served(address):
    origin = {"Origin": address.rstrip("/")}
    response = get(address, "/", origin)
    assert response.status == 200
    assert response.headers["content-security-policy"].startswith("default-src 'self'")
    assert get(address, "/", {"Host": f"localhost:{urlsplit(address).port}"}).status == 200
    assert get(address, SOCKET, UPGRADE | origin).status == 101
    assert get(address, "/runs/none/model.json", {}).status == 404


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "other.example:{port}", "Origin": "http://other.example:{port}"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"},
    ],
)
def test_other_hosts_and_origins_are_refused(address, headers):
    headers = {name: value.format(port=urlsplit(address).port) for name, value in headers.items()}
    assert get(address, "/", headers).status == 403
    assert get(address, SOCKET, UPGRADE | headers).status == 403


def test_a_port_in_use_is_explained(address, cli):
    assert "choose another with --port" in cli("gui", "--no-browser", "--port", urlsplit(address).port).err


def test_a_missing_extra_is_explained(monkeypatch, cli):
    monkeypatch.setattr("jingpac.gui.find_spec", lambda name: None)
    assert "pip install 'jingpac[gui]'" in cli("gui").err

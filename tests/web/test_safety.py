"""Every request here goes to a server that the test started; foreign names appear only in headers."""

import socket
from pathlib import Path

import pytest
from samples import save_scene, save_scenes

from lookalike.web import bodies, uploads


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.invalid"},
        {"Host": "localhost.example.invalid"},
        {"Host": "example.invalid@localhost"},
        {"Host": "192.0.2.1"},
        {"Origin": "http://example.invalid"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_a_foreign_host_or_origin_is_refused(site, headers):
    assert site.api.get("status", headers=headers).status_code == 403
    assert site.api.post("uploads", headers=headers, content=b"x").status_code == 403


@pytest.mark.parametrize("host", ["localhost:9000", "LOCALHOST", "127.0.0.1:80", "[::1]:9000"])
def test_loopback_names_are_welcome_on_any_port(site, host):
    assert site.api.get("status", headers={"Host": host, "Origin": f"http://{host}"}).status_code == 200


def test_a_link_from_elsewhere_opens_the_page(site):
    assert site.api.get(site.url, headers={"Sec-Fetch-Site": "cross-site"}).status_code == 200


def test_every_answer_carries_the_policy(site):
    for response in (site.api.get(site.url), site.api.get("nothing"), site.api.get("status", headers={"Host": "x"})):
        policy = response.headers["content-security-policy"]
        assert policy.startswith("default-src 'none'")
        assert "unsafe" not in policy
        assert response.headers["x-content-type-options"] == "nosniff"


def test_beyond_loopback_a_token_is_needed(serve):
    site = serve(host="0.0.0.0", method="lba")
    token, page = site.url.partition("?token=")[2], site.api.base_url.join("/")
    bearer = {"Authorization": f"Bearer {token}"}
    assert len(token) >= 32
    for route in (page, f"{page}?token=wrong", f"{page}?token=é", f"{page}static/main.js", "status"):
        assert site.api.get(route).status_code == 401
    assert site.api.get("status", headers={"Authorization": "Bearer wrong"}).status_code == 401
    assert site.api.get("status", headers=bearer | {"Host": "192.0.2.1:8765"}).status_code == 200
    assert site.api.get("status", headers=bearer | {"Host": "example.invalid"}).status_code == 403
    welcome = site.api.get(page, params={"token": token})
    assert (welcome.status_code, welcome.headers["location"]) == (303, "/")
    assert "HttpOnly" in welcome.headers["set-cookie"]
    assert site.api.get("status").status_code == 200


@pytest.mark.parametrize(
    "route", ["pictures/1", "pictures/1/thumbnail", "pictures?after=1", "search?like=1", "locate?like=1"]
)
def test_a_picture_outside_the_served_folder_does_not_exist(site, route):
    assert site.library.index.entry(1).path.parent.name == "private"
    assert site.api.get(route).status_code == 404


def test_no_request_can_name_a_path(site, pictures):
    path = str(pictures / "home" / "000.jpg")
    for route, parameters in [
        ("search", {"like": path}),
        ("search", {"like": site.url}),
        ("pictures", {"folder": path}),
    ]:
        assert site.api.get(route, params=parameters).status_code == 422
    for route in ("static/..%2Fapp.py", "static/%2e%2e", f"api/v1/pictures/{Path(path).as_posix()}", "docs"):
        assert site.api.get(site.url + route).status_code == 404


@pytest.mark.parametrize(
    "rest",
    ["top=0", "top=1001", "macro=2", "macro=nan", "region=1,2,3", "region=0,0,0,9", "region=900,900,9,9", "like=-1"],
)
def test_a_bad_parameter_gets_one_line(site, rest):
    response = site.api.get(f"search?like={site.id_of('000.jpg')}&{rest}")
    assert response.status_code == 422
    assert len(response.json()["detail"].splitlines()) == 1


@pytest.mark.parametrize("content", [b"", b"plain words", b"<svg/>", b"\xff\xd8\xff\xe0 cut off"])
def test_what_is_no_picture_is_refused(site, content):
    response = site.api.post("uploads", params={"name": "mine.jpg"}, content=content)
    assert (response.status_code, response.json()["detail"][:10]) == (415, "mine.jpg: ")


@pytest.mark.parametrize(
    "rest",
    [b"Content-Length: 1001\r\n\r\n", b"Transfer-Encoding: chunked\r\n\r\n7d0\r\n" + b"x" * 2000 + b"\r\n"],
    ids=len,
)
def test_a_large_upload_is_refused_before_its_end(site, monkeypatch, rest):
    monkeypatch.setattr(bodies, "MOST_BYTES", 1000)
    with socket.create_connection(("127.0.0.1", site.api.base_url.port), timeout=30) as connection:
        connection.sendall(b"POST /api/v1/uploads HTTP/1.1\r\nHost: localhost\r\n" + rest)
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


@pytest.mark.parametrize("route", [b"uploads", b"search", b"locate"])
def test_a_stalled_body_waits_on_disk_and_is_dropped(site, monkeypatch, route):
    monkeypatch.setattr(bodies, "STALL_SECONDS", 0.2)
    with socket.create_connection(("127.0.0.1", site.api.base_url.port), timeout=30) as connection:
        connection.sendall(b"POST /api/v1/%s HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\nhalf" % route)
        assert connection.makefile("rb").read().startswith(b"HTTP/1.1 408")
    assert [path for path in Path(site.library.bodies._folder.name).iterdir() if path.name[0] != "u"] == []


def test_too_many_bytes_at_once_are_turned_away(site, monkeypatch):
    monkeypatch.setattr(bodies, "MOST_BYTES_IN_ALL", 10)
    assert site.api.post("search", content=bytes(11)).status_code == 503


def test_uploads_are_bounded_and_leave_with_the_server(serve, tmp_path, monkeypatch):
    monkeypatch.setattr(uploads, "KEPT_FILES", 2)
    site = serve(method="lba")
    ids = [site.upload(path).json()["id"] for path in save_scenes(tmp_path / "mine", 3)]
    site.api.post("uploads", content=b"no picture")
    assert [site.api.get(f"pictures/{each}").status_code for each in ids] == [404, 200, 200]
    folder = site.library.item(ids[2]).path.parent
    assert len(list(folder.iterdir())) == 2
    serve.stop()
    assert not folder.exists()


def test_an_uploads_name_is_only_a_label(site, tmp_path):
    content = save_scene(tmp_path / "a.jpg", 1).read_bytes()
    upload = site.api.post("uploads", params={"name": str(tmp_path / "b.jpg")}, content=content).json()
    assert site.library.item(upload["id"]).path.stem == upload["id"]
    assert not (tmp_path / "b.jpg").exists()


def test_openapi_describes_every_route_and_only_a_few_change_anything(site):
    routes = site.api.get(f"{site.url}openapi.json").json()["paths"]
    assert all(route.startswith("/api/v1/") for route in routes)
    others = {(verb, route[8:]) for route, verbs in routes.items() for verb in verbs if verb != "get"}
    posts = {("post", route) for route in ("uploads", "search", "locate", "rescan", "tidy", "undo")}
    pairs = {(verb, route) for verb in ("put", "delete") for route in ("items/{key}", "apart", "marks")}
    guarded = {*pairs, ("patch", "items/{key}"), ("put", "prefer"), ("delete", "offline")}
    assert others == posts | guarded
    assert {site.api.request(verb, route).status_code for verb, route in guarded} == {403}

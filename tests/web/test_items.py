"""Every request here goes to a server that the test started; foreign names appear only in headers."""

import os
import subprocess
import sys
from urllib.parse import quote

import httpx
import pytest
from samples import save_scene

from lookalike import ArgumentError
from lookalike.web import bodies
from lookalike.web.guard import Access

PLAIN = {"method": "lba", "keypoints": False}


@pytest.fixture
def picture(tmp_path):
    return save_scene(tmp_path / "a.jpg", 1).read_bytes()


@pytest.fixture
def open_site(serve):
    site = serve(access=Access.of((), "secret", allows_changes=True))
    site.api.headers["Authorization"] = "bearer secret"
    return site


def test_an_item_is_put_found_replaced_and_deleted(open_site, picture, tmp_path):
    api, other = open_site.api, save_scene(tmp_path / "b.jpg", 2).read_bytes()
    put = api.put("items/one", params={"attribute": ["size=42", "kind=shoe"]}, content=picture)
    assert (put.status_code, put.json()["attributes"], put.json()["path"]) == (201, {"size": 42, "kind": "shoe"}, None)
    assert open_site.get("items/one") == put.json()
    assert [api.put("items/two", content=each).status_code for each in (picture, other)] == [201, 200]

    def keys(response):
        return [each["key"] for each in response.json()]

    assert keys(api.post("search", content=other)) == ["two", "one"]
    assert keys(api.post("search", params={"where": "kind=shoe", "top": 1}, content=other)) == ["one"]
    assert keys(api.post("locate", content=other)) == ["two"]
    for route in ("search", "locate"):
        assert keys(api.get(route, params={"like": put.json()["id"], "where": "size=42"})) == ["one"]
        assert keys(api.post(route, params={"taken": "2019.."}, content=picture)) == []
        assert api.post(route, content=b"text").status_code == 422
        assert api.post(route, params={"taken": "soon"}, content=picture).status_code == 422
    assert [each["key"] for each in open_site.get("pictures", where="size=42")["pictures"]] == ["one"]
    assert api.get(put.json()["thumbnail"].removeprefix("/api/v1/")).content[:2] == b"\xff\xd8"
    api.put("items/twin", content=picture)
    for where, total in (([], 1), (["size=42"], 0)):
        assert len(api.get("duplicates.csv", params={"where": where}).text.splitlines()) == 1 + 2 * total
        assert open_site.get("duplicates", where=where)["total"] == total
    assert [api.delete("items/one").status_code, api.delete("items/one").status_code] == [204, 404]
    assert api.get("items/one").status_code == 404


def test_keys_stay_text(open_site, picture):
    keys = ["../x", "a/b/", "a'\"", "%2F", "=1+1", "a\0b", "a", "a\n", "犬?#"]
    for key in keys:
        route = f"items/{quote(key, safe='')}"
        assert open_site.api.put(route, content=picture).status_code == 201
        assert open_site.get(route)["key"] == key
    assert open_site.library.index.keys() == sorted(keys)


def test_a_bad_put_changes_nothing(open_site, picture, monkeypatch):
    api = open_site.api
    api.put("items/a", content=picture)
    revision = open_site.library.index.revision
    for route in ("items/", f"items/{'a' * 1025}", "items/%FF", "items/a?attribute=x"):
        assert api.put(route, content=picture).status_code == 422
    assert api.put("items/a", content=b"text").status_code == 415
    monkeypatch.setattr(bodies, "MOST_BYTES", 100)
    assert api.put("items/a", content=picture).status_code == 413
    assert api.post("search", content=iter([picture])).status_code == 413
    assert open_site.library.index.revision == revision


@pytest.mark.parametrize(
    ("asked", "reading", "without_token", "with_token"),
    [
        (((), None, False), 401, 401, 403),
        (((), None, False, False), 200, 403, 403),
        (((), "secret", False), 401, 401, 403),
        (((), None, True), 401, 401, 201),
        ((["Photos.example.invalid"], None, True), 401, 401, 201),
    ],
)
def test_changes_need_the_flag_and_the_token(serve, picture, asked, reading, without_token, with_token):
    site = serve(access=Access.of(*asked), **PLAIN)
    token = {"Authorization": f"Bearer {site.url.partition('token=')[2] or 'none'}"}
    assert site.api.get("status").status_code == reading
    assert site.api.put("items/a", content=picture).status_code == without_token
    assert site.api.delete("items/a", headers={"Authorization": "Bearer wrong"}).status_code == without_token
    assert (
        site.api.put("items/a", content=picture, headers=token | {"Origin": "http://example.invalid"}).status_code
        == 403
    )
    assert site.library.index.keys() == []
    assert site.api.put("items/a", content=picture, headers=token).status_code == with_token
    proxied = {"Host": "photos.example.invalid", "Origin": "https://photos.example.invalid"}
    assert site.api.get("status", headers=token | proxied).status_code == (200 if asked[0] else 403)


def test_a_server_of_one_folder_has_no_items(serve, folder, picture):
    site = serve(folder, access=Access.of((), None, allows_changes=True, needs_token=False), **PLAIN)
    site.library.index.put("a", picture)
    assert site.api.get("items/a").status_code == 409
    assert site.api.get(f"pictures/{site.library.index.item('a').id}").status_code == 404
    assert len(site.api.post("search", params={"top": 99}, content=picture).json()) == 12


@pytest.mark.parametrize("asked", [(["http://a"], None), ((), "two words")])
def test_a_bad_name_or_token_is_refused(asked):
    with pytest.raises(ArgumentError):
        Access.of(*asked, allows_changes=False)


def test_the_command_starts_with_an_empty_index_and_the_given_token(tmp_path, picture):
    words = "serve", "--allow-changes", "--no-browser", "--port", "0", "--method", "lba", "--index", tmp_path / "new"
    options = {"stdout": subprocess.PIPE, "text": True, "env": os.environ | {"LOOKALIKE_TOKEN": "a+b&c"}}
    with subprocess.Popen([sys.executable, "-m", "lookalike", *words], **options) as server:
        try:
            with httpx.Client(timeout=120, trust_env=False) as client:
                welcome = client.get(server.stdout.readline().strip())
                assert client.put(welcome.url.join("/api/v1/items/a"), content=picture).status_code == 201
        finally:
            server.terminate()


def test_a_copy_gets_409_and_attributes_change_without_the_picture(serve, tmp_path):
    api = serve(access=Access.of([], None, allows_changes=True, needs_token=False)).api
    content = save_scene(tmp_path / "a.jpg", 1).read_bytes()
    first, second = (api.put(f"items/{key}?unless_copy=true&attribute=a=1", content=content) for key in "xy")
    assert (first.status_code, second.status_code, second.json()["copy_of"]) == (201, 409, "x")
    assert api.patch("items/x", json={"price": 5}).json()["attributes"] == {"a": 1, "price": 5}
    assert [api.patch("items/x", content=body).status_code for body in (b"[1]", b"{", b"{}" * 10**5)] == [422, 422, 413]

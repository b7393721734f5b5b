import json
import tarfile

import pytest
from data_sets import Example, as_coco, as_yolo, faulty, pack, picture, put

from lookalike import ArgumentError
from lookalike.datasets.formats.opening import open_data_set
from lookalike.files import archives


def read(source):
    with open_data_set(source) as found:
        return found


def records(source):
    return {(each.path.stem, each.split, *sorted(each.labels or ())) for each in read(source).records}


def problems(source):
    return {each.path.name: each.reason for each in read(source).disk.problems}


@pytest.mark.parametrize(
    "text",
    [
        "path,label\nimages/a.jpg,cat\nimages/b é.jpg,dog\n",
        '\ufeffFile Name;Class;Note\r\n\r\nimages\\A.JPG;cat;"1,5"\r\n;;\r\n"images\\b é.jpg"; dog\r\n',
        "LABEL\tImage_Path\ncat\tC:\\Users\\me\\images\\a.jpg\ndog\t/elsewhere/images/b é.jpg",
        "sep=;\nphoto;breed\n./images/a.jpg;cat\nb é.jpg;dog\n",
        "a.jpg,cat\nb é.jpg,dog\n",
        "id,label\na,cat\nb é,dog\n",
    ],
)
def test_a_csv_is_read_as_people_save_it(tmp_path, text):
    for name in ("a.jpg", "b é.jpg"):
        put(tmp_path / "images" / name, picture(1))
    assert records(put(tmp_path / "list.csv", text)) == {("a", "", "cat"), ("b é", "", "dog")}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "path,label\na.jpg,cat\n\nb.jpg,big,dog\n", "line 4: it has 3 cells"),
        ("a.csv", "path,label\na.jpg,cat\n,dog\n", "line 3: it names no picture"),
        ("a.csv", "path,label\na.jpg,cat\nb.jpg,Käse\n".encode("cp1252"), "line 3: it is not UTF-8"),
        ("a.csv", "size,colour\n3,red\n", "line 1: no column has"),
        ("a.csv", 'path,label\n"a.jpg,cat\n', "line 2: unexpected end"),
        ("a.yaml", "train: images\nnames:\n\t0: cat\n", "line 3: "),
        ("a.yaml", "train: absent\nnames: [cat]\n", "`train` is absent, which does not exist"),
        ("a.yaml", "epochs: 3\n", "neither `train` nor `val`"),
        ("a.json", '{"images": [\n{"id": 1,}]}', "line 2: it is not JSON"),
        ("a.json", '{"images": [{"id": 1}]}', "'file_name' is missing"),
        ("a.json", "[1, 2]", "no COCO data set"),
        ("a.pdf", "", "is not a folder, a YOLO"),
    ],
)
def test_a_list_that_cannot_be_read_names_the_line_and_the_cause(tmp_path, name, content, cause):
    with pytest.raises(ArgumentError, match=cause):
        read(put(tmp_path / name, content))


@pytest.mark.parametrize(
    "settings",
    [
        "\ufeffpath: D:\\datasets\\gone\r\ntrain: images\\train\r\nnames:\r\n  0: cat\r\n",
        "train: ../images/train\nnc: 1\nnames: ['cat']\n",
        "path: ../datasets/gone\ntrain: [list.txt]\nnames: [cat]\ndownload: raise SystemExit\n",
    ],
)
def test_yolo_is_read_as_people_save_it(tmp_path, settings):
    listing = put(as_yolo(tmp_path, [Example("train", "a", "cat", picture(1))]), settings)
    put(tmp_path / "list.txt", "\ufeff\r\n.\\images\\train\\a.jpg\r\n")
    put(tmp_path / "labels" / "train" / "a.txt", "\ufeff0  0.1 0.2 0.5 0.2 0.5 0.6\r\n\r\n")
    assert [each.boxes for each in read(listing).records] == [(("cat", 0.1, 0.2, 0.5, 0.6),)]


def test_a_bad_line_of_boxes_is_named(tmp_path):
    listing = as_yolo(tmp_path, [Example("train", name, "cat", picture(1)) for name in "abc"])
    for name, line in zip("abc", ["0 0,5 0,5 0,1 0,1", "7 .5 .5 .1 .1", "0 320 240 50 50"], strict=True):
        put(tmp_path / "labels" / "train" / f"{name}.txt", f"0 .5 .5 .1 .1\n{line}")
    causes = ["a class and four numbers", "has no class 7", "from 0 to 1"]
    for reason, cause in zip(problems(listing).values(), causes, strict=True):
        assert (reason.startswith("line 2: "), cause in reason) == (True, True)


def test_coco_is_read_as_people_save_it(tmp_path):
    listing = as_coco(tmp_path, faulty()[:2]) / "annotations" / "instances_train2017.json"
    content = json.loads(listing.read_text())
    content["images"][0]["file_name"] = "C:\\export\\train2017\\a.jpg"
    content["images"].append({"id": 9, "file_name": "gone.jpg"})
    content["annotations"].append({"id": 9, "image_id": 77, "category_id": 0})
    put(tmp_path / "train2017" / "unlisted.jpg", picture(3))
    found = read(put(listing, "\ufeff" + json.dumps(content)))
    assert records(listing) == {("a", "train", "cat"), ("b", "train", "dog")}
    assert found.records[0].boxes[0][1:] == pytest.approx((0.1, 0.2, 0.4, 0.6))
    assert ([each.path.name for each in found.missing], found.unlisted[0].stem) == (
        ["gone.jpg", listing.name],
        "unlisted",
    )


def test_a_class_named_train_is_no_split_and_a_folder_named_images_no_class(tmp_path):
    for name in ("vehicles/train/a", "vehicles/car/b", "set/Train/train/c", "set/valid/images/d"):
        put(tmp_path / f"{name}.jpg", picture(1))
    assert records(tmp_path / "vehicles") == {("a", "", "train"), ("b", "", "car")}
    assert records(tmp_path / "set") == {("c", "Train", "train"), ("d", "valid")}


def test_captions_and_masks_belong_to_their_pictures(tmp_path):
    members = dict.fromkeys(["images/a.jpg", "masks/a.png"], picture(1)) | {"images/a.txt": b"a cat"}
    for name, data in members.items():
        put(tmp_path / "loose" / name, data)
    for source in (tmp_path / "loose", pack(tmp_path / "packed.zip", members)):
        (record,) = read(source).records
        assert sorted(path.name for path in record.companions) == ["a.png", "a.txt"]


def test_a_shards_samples(tmp_path):
    for number in range(2):
        fields = {"jpg": picture(1), "depth.png": picture(2), "json": b'{"label": %d}' % number}
        pack(
            tmp_path / f"val-0{number}.tar",
            {f"./{number}.{kind}": data for kind, data in fields.items()} | {"9.cls": b"1"},
        )
    assert (
        records(tmp_path / "val-{00..01}.tar") == records(tmp_path / "*.tar") == {("0", "val", "0"), ("1", "val", "1")}
    )
    assert [each.path.name for each in read(tmp_path).missing] == ["9.cls"] * 2
    numbered = {f"{kind}.{number}.jpg": picture(1) for kind in ("cat", "dog") for number in range(2)}
    assert len(read(pack(tmp_path / "pets.tar", numbered)).records) == 4


@pytest.mark.parametrize("name", ["a.tar", "a.tar.gz", "a.zip"])
def test_members_that_climb_out_or_are_too_large_are_refused_unread(tmp_path, monkeypatch, name):
    monkeypatch.setattr(archives, "MOST_MEMBER_BYTES", 10**5)
    climbing = ["../up.jpg", "/root.jpg", "in/../../up.jpg", "..\\back.jpg", "C:/drive.jpg"]
    source = pack(tmp_path / name, dict.fromkeys([*climbing, "ok.jpg"], picture(1)) | {"huge.jpg": bytes(10**5 + 1)})
    reasons = [each.reason for each in read(source).disk.problems]
    assert (records(source), sum("climbs out" in each for each in reasons)) == ({("ok", "")}, len(climbing))
    assert problems(source)["huge.jpg"].startswith("too large")


def test_an_archive_that_unpacks_to_far_more_than_its_size_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MOST_MEMBER_BYTES", 10**6)
    source = pack(tmp_path / "a.tar.gz", {f"{number}.jpg": bytes(10**6) for number in range(9)})
    assert "more than 100 times its size" in problems(source)["a.tar.gz"]


@pytest.mark.parametrize("name", ["a.tar", "a.tar.gz", "a.zip"])
def test_an_archive_that_is_cut_off_says_so(tmp_path, name):
    source = pack(tmp_path / name, {"a.jpg": bytes(512) if name == "a.tar" else picture(1), "b.jpg": picture(2)})
    assert "cut off" in problems(put(source, source.read_bytes()[:1100]))[name]


def test_a_hard_link_in_a_shard_is_a_picture_and_a_symbolic_one_is_refused(tmp_path):
    with tarfile.open(source := pack(tmp_path / "a.tar", {"a.jpg": picture(1)}), "a") as archive:
        for name, kind in (("hard.jpg", tarfile.LNKTYPE), ("soft.jpg", tarfile.SYMTYPE)):
            info = tarfile.TarInfo(name)
            info.type, info.linkname = kind, "a.jpg"
            archive.addfile(info)
    assert (records(source), list(problems(source))) == ({("a", ""), ("hard", "")}, ["soft.jpg"])

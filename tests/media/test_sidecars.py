import json
import os
import shutil
import subprocess
from datetime import UTC, datetime, timedelta, timezone

import pytest
from annotated import PARIS, exif, takeout, xmp
from edits import photo, save
from hypothesis import given
from hypothesis import strategies as st

from lookalike import Filter
from lookalike.files.sidecar_names import SidecarNames
from lookalike.media.metadata.annotations import Annotation, annotations_in
from lookalike.media.metadata.segments import embedded_extras
from lookalike.media.metadata.sidecars import compose_xmp, read_sidecar
from lookalike.media.metadata.xmp import xmp_extras

NOON = datetime(2014, 7, 1, 12)
LONG = "a_very_long_name_that_takeout_has_to_cut_short_"
EVERY_KIND = {
    Annotation("date", NOON),
    Annotation("place", (-33.8568, 151.2153)),
    Annotation("altitude", -4.5),
    Annotation("caption", "Tom & Zoë <3\nat the opera"),
    Annotation("keyword", "holiday"),
    Annotation("keyword", "海"),
    Annotation("person", "Zoë"),
    Annotation("rating", "4"),
}


@pytest.mark.parametrize(
    ("picture", "own", "others"),
    [
        ("a.jpg", ["a.jpg.xmp", "A.XMP", "a.jpg.json"], ["a.png.xmp", "a.b.jpg.xmp", "a.jpg(1).json"]),
        ("a(1).jpg", ["a.jpg.supplemental-metadata(1).json"], ["a.jpg.supplemental-metadata.json"]),
        ("a-edited.jpg", ["a.jpg.suppl.json"], ["a.jpg.xmp"]),
        ("a-sunset.jpg", [], ["a.jpg.json"]),
        ("a.MP4", ["a.HEIC.json"], ["a.HEIC.xmp"]),
        (f"{LONG}.jpg", [f"{LONG[:46]}.json"], [f"{LONG[:30]}.json"]),
    ],
)
def test_only_its_own_sidecars_describe_a_picture(picture, own, others):
    assert SidecarNames(map(os.fsencode, others + own)).of(os.fsencode(picture)) == list(map(os.fsencode, own))


def test_exif_and_takeout_say_the_same_in_their_own_ways(tmp_path):
    path = save(photo(1), tmp_path / "a.jpg", exif=exif("2014:07:01 14:00:00", PARIS, "The tower"))
    inside = {*annotations_in(embedded_extras(path.read_bytes())).values()}
    beside = {*annotations_in(read_sidecar(bytes(takeout(path, place=PARIS, description="The tower")))).values()}
    assert sorted(each.kind for each in beside) == ["caption", "date", "place"]
    assert all(any(own.covers(each) for own in inside) for each in beside)


@pytest.mark.parametrize(
    ("known", "wanted", "covers", "contradicts"),
    [
        (NOON, NOON + timedelta(hours=1), False, True),
        (NOON + timedelta(hours=5.5), NOON.replace(tzinfo=UTC), True, False),
        (NOON + timedelta(minutes=7), NOON.replace(tzinfo=UTC), False, True),
        (NOON + timedelta(days=1), NOON.replace(tzinfo=UTC), False, True),
        (NOON, NOON.replace(microsecond=5000), False, False),
        (NOON, NOON.replace(tzinfo=timezone(timedelta(hours=2))), False, False),
    ],
)
def test_dates_agree_across_a_time_zone_only_with_utc(known, wanted, covers, contradicts):
    known, wanted = Annotation("date", known), Annotation("date", wanted)
    assert (known.covers(wanted), known.contradicts(wanted)) == (covers, contradicts)


@given(
    st.floats(-90, 90), st.floats(-180, 180), st.text(st.characters(min_codepoint=33, max_codepoint=0x7E), min_size=1)
)
def test_a_sidecar_reads_back(north, east, text):
    packet = compose_xmp({Annotation("place", (north, east)), Annotation("caption", text)})
    found = dict(annotations_in(xmp_extras(packet)).values())
    assert found == {"place": pytest.approx((north, east), abs=1e-8), "caption": text}


def test_what_xml_cannot_hold_gives_no_sidecar():
    assert compose_xmp({Annotation("caption", "a bell \a")}) is None


@pytest.mark.skipif(not shutil.which("exiftool") and not os.environ.get("LOOKALIKE_REQUIRE_ALL"), reason="no ExifTool")
def test_exiftool_reads_our_sidecar_and_we_read_its(tmp_path):
    (ours := tmp_path / "a.jpg.xmp").write_bytes(compose_xmp(EVERY_KIND))
    (read,) = json.loads(subprocess.check_output(["exiftool", "-j", "-n", "-validate", "-warning", "-all", ours]))
    assert (read["Validate"], read["DateTimeOriginal"], read["Rating"]) == ("0 0 0", "2014:07:01 12:00:00", 4)
    assert (read["GPSLatitude"], read["GPSLongitude"], read["GPSAltitude"]) == pytest.approx((-33.8568, 151.2153, -4.5))
    assert read["Description"] == "Tom & Zoë <3\nat the opera"
    assert (read["Subject"], read["PersonInImage"]) == (["holiday", "海"], "Zoë")
    subprocess.run(["exiftool", "-q", "-tagsfromfile", ours, "-xmp:all", theirs := tmp_path / "b.xmp"], check=True)
    found = annotations_in(read_sidecar(bytes(theirs))).values()
    assert all(any(other.covers(each) for other in found) for each in EVERY_KIND)


def test_taken_follows_the_sidecars_in_results_and_filters(index, library):
    def years():
        index.add(library)
        return {entry.path.stem: entry.taken and entry.taken.year for entry in index.entries()}

    def found(year):
        matches = index.search(photo(1), where=Filter(year, year))
        assert {each.path for each in matches} == {each.path for each in index.entries(where=Filter(year, year))}
        return sorted(each.path.stem for each in matches)

    dated = save(photo(1), library / "dated.jpg", exif=exif("2010:01:02 03:04:05"))
    shutil.copy(plain := save(photo(2), library / "plain.jpg"), library / "twin.jpg")
    takeout(dated)
    json_file = takeout(plain)
    assert years() == {"dated": 2010, "plain": 2014, "twin": None}
    assert (found("2010"), found("2014")) == (["dated"], ["plain"])
    xmp(library / "dated.xmp", e_DateTimeOriginal="1999-12-31T23:00:00+02:00")
    json_file.unlink()
    assert years() == {"dated": 1999, "plain": None, "twin": None}
    assert (found("1999"), found("2010"), found("2014")) == (["dated"], [], [])
    index.refresh([xmp(library / "dated.xmp", e_DateTimeOriginal="1985:06:01 10:00:00.000")])
    assert index.entry(dated).taken == datetime(1985, 6, 1, 10)

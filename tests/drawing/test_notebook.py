import pickle
from html import unescape

from samples import save_scene, save_scenes

from lookalike import DuplicateGroup, GroupFile, Index, Location, Match
from lookalike.drawing.result_list import ResultList


def test_results_are_lists_that_show_as_thumbnails(tmp_path):
    paths = save_scenes(tmp_path / "in", 4)
    with Index(method="lba", keypoints=False) as index:
        index.add(tmp_path / "in")
        found, [many] = index.search(paths[0]), index.search_many(paths[:1])
    assert found == many == list(found) == pickle.loads(pickle.dumps(found))
    assert repr(found) == repr(list(found))
    assert [each._repr_html_().count('src="data:image/jpeg') for each in (found, many, found[:2])] == [4, 4, 2]


def test_names_stay_text_and_a_missing_file_is_no_error(tmp_path):
    html = ResultList([Match(tmp_path / '"><script>.jpg', 0.5, True)])._repr_html_()
    assert "<script>" not in html
    assert '"><script>.jpg' in unescape(html)


def test_locations_and_groups_are_labelled(tmp_path):
    path = save_scene(tmp_path / "a.jpg", 1)
    assert "1. 0.900 object" in ResultList([Location(path, 0.9, False, (5, 5, 50, 50), "object")])._repr_html_()
    html = ResultList([DuplicateGroup("copy", [path] * 8, [1.0] * 8, [GroupFile(path)] * 8)])._repr_html_()
    assert (html.count("<img"), html.count("best copy"), "2 more files" in html) == (6, 1, True)


def test_other_contents_are_left_to_the_notebook(tmp_path):
    assert ResultList()._repr_html_() is None
    assert ResultList([Match(tmp_path, 1, False), "a note"])._repr_html_() is None

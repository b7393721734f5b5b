"""The program around the library keeps its settings, and they change no result."""

import subprocess
import sys

import pytest
from PIL import Image, ImageFile
from samples import names

WATCHED = """
import sys, cv2, numpy, threadpoolctl, lookalike
from PIL import Image, ImageFile, PngImagePlugin

def settings():
    blas = [each["num_threads"] for each in threadpoolctl.threadpool_info() if each["filepath"] in libraries]
    return repr((cv2.getNumThreads(), blas, Image.MAX_IMAGE_PIXELS, sorted(Image.OPEN), PngImagePlugin.PngStream))

Image.init(), cv2.setNumThreads(3)
libraries = {each["filepath"] for each in threadpoolctl.threadpool_info()}
seen, cv2.setNumThreads = {settings()}, None
with lookalike.Index(sys.argv[1]) as index:
    index.add(sys.argv[2], progress=lambda step: seen.add(settings()))
    index.locate(sys.argv[2] + "/001.jpg"), index.duplicates(progress=lambda step: seen.add(settings()))
print(len(seen | {settings()}))
"""


def test_no_setting_changes(tmp_path, folder):
    assert subprocess.check_output([sys.executable, "-c", WATCHED, tmp_path / "index", folder]).strip() == b"1"


@pytest.mark.filterwarnings("error")
def test_pillows_settings_change_no_result(index, folder, monkeypatch):
    (folder / "cut.jpg").write_bytes((folder / "001.jpg").read_bytes()[:3000])
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", True)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    index.add(folder)
    assert names(index) == [f"{number:03}.jpg" for number in range(12)]

import subprocess
import sys
from collections import defaultdict

import numpy as np
import pytest
from edits import EDITS, photo, save

from lookalike import Index
from lookalike.matching import hamming_embedding, inverted_file, keypoints
from lookalike.media.decode import decode
from lookalike.store import postings


def features(image):
    return keypoints.unpack(keypoints.extract(decode(image)))


def plain_votes(query, picture):
    """Each probe votes once, for its nearest code with the same word, in two turns by two zooms."""

    def entries(source, mirrored=False):
        for code, (_, _, size, angle) in zip(source.codes.tolist(), source.geometry.tolist(), strict=True):
            yield (
                code ^ int(hamming_embedding.MIRROR) * mirrored,
                size >> 3,
                ((128 - angle) % 256 if mirrored else angle) >> 3,
            )

    by_word, bins = defaultdict(list), defaultdict(float)
    for entry in entries(picture):
        by_word[entry[0] % hamming_embedding.WORDS].append(entry)
    for mirrored in (False, True):
        for code, size, angle in entries(query, mirrored):
            rivals = [
                (((code ^ entry[0]) >> 16 & 2**38 - 1).bit_count(), *entry[1:]) for entry in by_word[code % 2**16]
            ]
            distance, their_size, their_angle = min(rivals, key=lambda rival: rival[0], default=(64, 0, 0))
            for turn, zoom in np.ndindex(2, 2) if distance <= 9 else ():
                pose = ((their_angle - angle) % 32 // 2 + turn) % 16, (their_size - size + 31) // 2 + zoom
                bins[mirrored, *pose] += np.exp(-((distance / 7) ** 2))
    return max(bins.values())


@pytest.mark.parametrize("edit", ["turned", "mirrored", "bordered"])
def test_votes_follow_their_formula(edit):
    pictures, query = [features(photo(seed)) for seed in range(3)], features(EDITS[edit](photo(1)))
    segment = inverted_file.build_segment(enumerate(pictures, 10))
    ids, votes = inverted_file.vote(
        [segment], inverted_file.probes(query, query.codes[:, None]), budget=10**9, least=0.1
    )
    assert ids[0] == 11
    assert votes[0] == pytest.approx(plain_votes(query, pictures[1]), rel=1e-4)


def test_merged_segments_equal_one_built_whole():
    pictures = list(enumerate(features(photo(seed)) for seed in range(4)))
    merged = inverted_file.merge_segments([inverted_file.build_segment(part) for part in (pictures[:3], pictures[3:])])
    for name, whole in vars(inverted_file.build_segment(pictures)).items():
        assert np.array_equal(getattr(merged, name), whole)


def test_the_inverted_file_follows_additions_removals_and_damage(index, library, monkeypatch):
    monkeypatch.setattr(postings, "_LONGEST_TAIL", 1)
    monkeypatch.setattr(postings, "_BATCH", 2)
    monkeypatch.setattr(inverted_file, "MOST_PICTURES", 6)
    store = index._store

    def held(opened=store):
        with opened.read() as view:
            segments = opened.postings(view.sets.keypoints).segments(view)
        assert max(len(segment.ids) for segment in segments) <= 6
        return np.concatenate([segment.ids for segment in segments]).tolist()

    paths = []
    for count in (1, 2, 5, 1, 4):
        paths += [save(photo(seed), library / f"{seed}.jpg") for seed in range(len(paths), len(paths) + count)]
        index.add(library)
        assert held() == list(range(1, len(paths) + 1))
    assert len(list(store.folder.glob("set-2.*.part"))) == 3 * 3
    paths[4].unlink()
    index.add(library)
    assert index.locate(photo(4)) == []
    store.close()
    for part in store.folder.glob("set-2.*.part"):
        part.write_bytes(b"damaged")
    for readonly in (True, False):
        with Index(store.folder, readonly=readonly) as again:
            assert len(held(again._store)) == len(paths) - 1
            assert again.locate(photo(9).crop((0, 0, 200, 200)))[0].path == paths[9]


def test_a_search_imports_no_keypoint_code(index, library):
    query = save(photo(1), library / "a.jpg")
    index.add(library)
    script = "import sys, lookalike; lookalike.Index(sys.argv[1]).search(sys.argv[2]); print(*sys.modules)"
    arguments = [sys.executable, "-c", script, index.path, query]
    assert b"lookalike.matching." not in subprocess.check_output(arguments)

"""Learn the projection that turns a keypoint's descriptor into its code.

    python scripts/train_keypoint_codes.py $LOOKALIKE_DATA/caltech

Each picture is compared with a warped and degraded copy of itself. The directions kept are those in which
descriptors differ most between points and least between two views of one point. Codes made with another projection
do not match stored ones: raise `KEYPOINTS_VERSION` with it.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np

from lookalike.matching import descriptor, detector, hamming_embedding
from lookalike.matching.pyramid import empty_pyramid, fill_pyramid
from lookalike.media.decode import decode

POINTS = 300


def described(grey):
    pyramid = empty_pyramid(*grey.shape)
    fill_pyramid(grey, *pyramid)
    points = descriptor.orient(*pyramid, detector.detect(*pyramid, np.empty_like(pyramid.values), POINTS), False)
    return points, descriptor.describe(*pyramid, points)


def two_views(path, rng):
    """The descriptors of the points that are found both in a picture and in an edited copy."""
    grey = cv2.cvtColor(decode(path).pixels, cv2.COLOR_RGB2GRAY)
    height, width = grey.shape
    turn, scale = rng.uniform(-30, 30), rng.uniform(0.6, 1.4)
    warp = cv2.getRotationMatrix2D((width / 2, height / 2), turn, scale)
    warp[:, :2] += rng.normal(0, 0.06 * scale, (2, 2))
    copy = cv2.warpAffine(cv2.GaussianBlur(grey, None, rng.uniform(0.3, 1.2)), warp, (width, height))
    copy = np.uint8(255 * (copy / 255) ** rng.uniform(0.7, 1.4))
    copy = cv2.imdecode(cv2.imencode(".jpg", copy, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(25, 90))])[1], 0)
    (points, first), (others, second) = described(grey), described(copy)
    moved = points[:, :2] @ warp[:, :2].T + warp[:, 2]
    near = np.linalg.norm(moved[:, None] - others[:, :2], axis=2) < 0.7 * others[:, 2]
    same_size = np.abs(np.log(points[:, 2:3] * scale / others[:, 2])) < 0.25
    same_angle = np.cos(points[:, 3:4] - np.radians(turn) - others[:, 3]) > np.cos(0.4)
    ours, theirs = np.nonzero(near & same_size & same_angle)
    return first[ours], second[theirs]


def steady_directions(first, second, sign):
    """Directions that mirroring multiplies by `sign`, the steadiest first, scaled to equal noise."""
    weights, basis = np.linalg.eigh(np.eye(descriptor.LENGTH)[descriptor.MIRRORED])
    basis = basis[:, weights * sign > 0]
    noise, axes = np.linalg.eigh(np.cov((first - second) @ basis, rowvar=False))
    basis = basis @ axes / np.sqrt(noise + 0.05 * noise.mean())
    return basis @ np.linalg.eigh(np.cov(first @ basis, rowvar=False))[1][:, ::-1]


def learn(first, second):
    mean = (first.mean(axis=0) + first.mean(axis=0)[descriptor.MIRRORED]) / 2
    projection = np.empty((descriptor.LENGTH, hamming_embedding.BITS))
    for parity, sign in enumerate((1, -1)):
        projection[:, parity::2] = steady_directions(first, second, sign)[:, : hamming_embedding.BITS // 2]
    return np.float32(np.vstack([projection, -mean @ projection]))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    rng = np.random.default_rng(0)
    views = [two_views(path, rng) for path in sorted(parser.parse_args().folder.rglob("*.jpg"))[::3]]
    first, second = map(np.concatenate, zip(*views, strict=True))
    projection = learn(first, second)
    np.save(Path(hamming_embedding.__file__).with_name("projection.npy"), projection)
    flipped = (first @ projection[:-1] + projection[-1] > 0) != (second @ projection[:-1] + projection[-1] > 0)
    print(
        f"{len(first)} pairs; {flipped.sum(axis=1).mean():.1f} of {hamming_embedding.BITS} bits differ in a pair;",
        end=" ",
    )
    print(f"{1 - flipped[:, : hamming_embedding.WORD_BITS].any(axis=1).mean():.0%} keep their word")


if __name__ == "__main__":
    main()

"""Spoiling photos as cameras do, and making sound pictures that look as if they were spoilt."""

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps


def defocus(image, rng):
    """A disc with a radius of 0.6% to 2% of the long side."""
    radius = max(image.size) * rng.uniform(0.006, 0.02)
    across = np.arange(-np.ceil(radius), np.ceil(radius) + 1)
    return _blurred(image, np.clip(radius + 0.5 - np.hypot(*np.meshgrid(across, across)), 0, 1), rng)


def shake(image, rng):
    """A straight stroke of 2% to 6% of the long side, in any direction."""
    reach, angle = max(image.size) * rng.uniform(0.01, 0.03), rng.uniform(0, np.pi)
    x, y = np.meshgrid(*[np.arange(-np.ceil(reach), np.ceil(reach) + 1)] * 2)
    along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    return _blurred(image, np.clip(1 - abs(across), 0, 1) * np.clip(reach + 0.5 - abs(along), 0, 1), rng)


def darkness(image, rng):
    return _noisy(np.asarray(image) * rng.uniform(0.08, 0.25), rng)


def glare(image, rng):
    """Overexposed until 45% to 75% of the picture is white; every other one also has a veil of stray light."""
    veil = rng.choice([0, 0.3])
    pixels = np.asarray(image) * (1 - veil) + 255 * veil
    gain = 255 / max(8, np.percentile(pixels.mean(axis=2), rng.uniform(25, 55)))
    return _noisy(pixels * max(2, gain), rng)


FLAWS = {defocus: "blurry", shake: "blurry", darkness: "dark", glare: "bright"}


def soft_background(image, rng):
    """An oval of about a tenth of the picture stays sharp."""
    (width, height), mask = image.size, Image.new("L", image.size)
    x, y = width * rng.uniform(0.4, 0.6), height * rng.uniform(0.4, 0.6)
    ImageDraw.Draw(mask).ellipse((x - 0.16 * width, y - 0.2 * height, x + 0.16 * width, y + 0.2 * height), 255)
    return Image.composite(image, defocus(image, rng), mask.filter(ImageFilter.GaussianBlur(width / 150)))


def night(image, rng):
    """Dark, but for some lamps."""
    image = ImageEnhance.Brightness(image).enhance(rng.uniform(0.1, 0.2))
    for _ in range(rng.integers(3, 20)):
        centre, radius = rng.random(2) * image.size, max(image.size) * rng.uniform(0.004, 0.012)
        ImageDraw.Draw(image).ellipse((*(centre - radius), *(centre + radius)), (255, 225, 160))
    return image


def page(image, rng):
    """A scan of A4 at 150 dpi, with 3 to 45 lines, and on every other one a photo."""
    sheet = Image.new("RGB", (1240, 1754), (int(rng.integers(238, 256)),) * 3)
    for line in range(rng.integers(3, 45)):
        words = ("".join(rng.choice(list("aeioubcdhklmnprst"), rng.integers(2, 9))) for _ in range(12))
        ImageDraw.Draw(sheet).text((110, 120 + 34 * line), " ".join(words), (30, 30, 30), font_size=22)
    if rng.random() < 0.5:
        sheet.paste(ImageOps.fit(image, (500, 360)), (600, 1250))
    return _noisy(np.asarray(sheet.filter(ImageFilter.GaussianBlur(0.7))), rng)


DECOYS = soft_background, night, page


def _blurred(image, kernel, rng):
    return _noisy(cv2.filter2D(np.asarray(image, np.float32), -1, kernel / kernel.sum()), rng)


def _noisy(pixels, rng):
    """The sensor's noise comes after the lens."""
    noise = rng.uniform(0, 2) * rng.standard_normal((*pixels.shape[:2], 1), np.float32)
    return Image.fromarray(np.clip(pixels + noise, 0, 255).astype(np.uint8))

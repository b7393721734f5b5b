"""Generated photos, icons and screenshots, and the edits that people make to them."""

from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps
from samples import scene

SIZE = (440, 320)


@cache
def photo(seed):
    """A scene under texture of every size, as in a photograph."""
    rng = np.random.default_rng(seed)
    pixels = np.asarray(scene(seed, SIZE), np.float32)
    for grain in (1, 2, 4, 8, 16, 32):
        noise = rng.normal(0, 6, (SIZE[1] // grain, SIZE[0] // grain)).astype(np.float32)
        pixels += np.asarray(Image.fromarray(noise).resize(SIZE, Image.Resampling.BICUBIC))[..., None]
    return Image.fromarray(np.clip(pixels, 0, 255).astype(np.uint8))


def scaled(image, factor):
    return image.resize((round(image.width * factor), round(image.height * factor)), Image.Resampling.LANCZOS)


def captioned(image, text="SAMPLE 2026"):
    image = image.copy()
    size = image.width // 10
    ImageDraw.Draw(image).text((30, image.height // 2), text, "white", font_size=size, stroke_width=2, stroke_fill=0)
    return image


EDITS = {
    "small": lambda image: scaled(image, 0.35),
    "enlarged": lambda image: scaled(image, 1.7),
    "grey": ImageOps.grayscale,
    "darker": lambda image: ImageEnhance.Brightness(image).enhance(0.6),
    "brighter": lambda image: ImageEnhance.Brightness(image).enhance(1.4),
    "blurred": lambda image: image.filter(ImageFilter.GaussianBlur(1.2)),
    "mirrored": ImageOps.mirror,
    "turned": lambda image: image.rotate(90, expand=True),
    "tilted": lambda image: image.rotate(8, Image.Resampling.BICUBIC),
    "bordered": lambda image: ImageOps.expand(image, 40, "white"),
    "captioned": captioned,
    "cropped": lambda image: image.crop((20, 30, 390, 300)),
}


def second_shot(image):
    """From a step to the side."""
    return image.transform(image.size, Image.Transform.PERSPECTIVE, (0.9, 0.03, 9, 0, 0.9, 12, 1e-4, 0), 3)


def screenshot(seed, clock="12:43"):
    rng = np.random.default_rng(seed)
    image = Image.new("RGB", (1000, 640), "#fafafa")
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, 0, 1000, 60), "#333355")
    draw.text((900, 20), clock, "white", font_size=16)
    for y in range(90, 600, 30):
        words = (
            "".join(rng.choice(list("abcdefghiklmnoprstuw"), rng.integers(2, 9))) for _ in range(rng.integers(4, 9))
        )
        draw.text((30, y), " ".join(words), "#111111", font_size=16)
    return image


def arrow(colour="black"):
    image = Image.new("RGBA", (256, 256))
    outline = [(50, 128), (130, 50), (130, 100), (206, 100), (206, 156), (130, 156), (130, 206)]
    ImageDraw.Draw(image).polygon(outline, colour)
    return scaled(image, 0.375)


def save(image, path, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path, **{"quality": 90, **options})
    return path

"""Pairs of files that a duplicate finder may get wrong. Each maker takes a photo and a seeded generator, and gives the
bytes of two files: the one to keep, then the other."""

import io
from itertools import islice

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter
from PIL.ExifTags import IFD, Base

WORDS = "results plans risks costs march april august october when the build train is green late again never".split()  # noqa: SIM905
FILTERS = (Image.LANCZOS, Image.BICUBIC, Image.BILINEAR)


def saved(image, kind="JPEG", **options):
    data = io.BytesIO()
    image.save(data, kind, **{"quality": 90, **options})
    return data.getvalue()


def opened(data):
    return Image.open(io.BytesIO(data)).convert("RGB")


def scaled(image, factor, method=Image.LANCZOS):
    return image.resize((round(image.width * factor), round(image.height * factor)), method)


def shared(image, rng, **options):
    """As people pass a picture on: half of the time smaller, and at any usual quality."""
    image = scaled(image, rng.uniform(0.6, 0.9), rng.choice(FILTERS)) if rng.random() < 0.5 else image
    return saved(image, quality=rng.randint(75, 95), **options)


def noisy(image, rng, sigma):
    pixels = np.asarray(image)
    noise = np.random.default_rng(rng.randrange(2**32)).normal(0, sigma, pixels.shape[:2])
    return Image.fromarray(
        (pixels + (noise if pixels.ndim == 2 else noise[..., None])).clip(0, 255).round().astype("u1")
    )


def exif(when="2021:07:04 10:15:30", **tags):
    data = Image.Exif()
    data.update({Base.Model: "Model 1", **{Base[name]: value for name, value in tags.items()}})
    data.get_ifd(IFD.Exif)[Base.DateTimeOriginal] = when
    return data


def box(image, rng, share):
    side = min(max(6, round(share * max(image.size))), min(image.size) - 1)
    x, y = rng.randrange(image.width - side), rng.randrange(image.height - side)
    return x, y, x + side, y + side


def two_phrases(rng):
    """They differ in one word, or in all."""
    words = rng.sample(WORDS, 8)
    return " ".join(words[:4]), " ".join(words[4:] if rng.random() < 0.5 else [*words[:3], words[4]])


# Different pictures


def invoice(photo, rng):
    figures, rows = [f"{rng.uniform(10, 99):.2f}" for _ in range(6)], rng.sample(WORDS, 6)
    top, lines = rng.randrange(300, 500), [" ".join(rng.sample(WORDS, 9)) for _ in range(10)]
    files = []
    for total in rng.sample(range(1000, 9999), 2):
        page = Image.new("L", (1000, 1400), 250)
        draw = ImageDraw.Draw(page)
        draw.text((80, 80), rows[0].upper(), 20, font_size=60)
        for row, (item, figure) in enumerate(zip(rows, [*figures[:5], f"{total / 100:.2f}"], strict=True)):
            draw.rectangle((80, top + 60 * row, 920, top + 60 * row + 60), outline=40, width=2)
            draw.text((100, top + 60 * row + 18), item, 20, font_size=20)
            draw.text((800, top + 60 * row + 18), figure, 20, font_size=20)
        draw.multiline_text((80, 950), "\n".join(lines), 40, font_size=18, spacing=16)
        shift = rng.randint(-5, 5), rng.randint(-5, 5)
        page = page.rotate(rng.uniform(-0.4, 0.4), Image.BICUBIC, translate=shift, fillcolor=250)
        files.append(saved(noisy(page.filter(ImageFilter.GaussianBlur(0.6)), rng, 3), quality=85))
    return files


def slide(photo, rng):
    files = []
    for title in two_phrases(rng):
        image = photo.resize((1280, 720))
        ImageDraw.Draw(image).rectangle((0, 40, 1280, 115), "navy")
        ImageDraw.Draw(image).text((50, 60), title, "white", font_size=30)
        files.append(shared(image, rng))
    return files


def meme(photo, rng):
    files, size = [], max(14, photo.width // rng.randint(14, 32))
    for text in two_phrases(rng):
        image, place = photo.copy(), (photo.width / 2, photo.height * 0.9)
        ImageDraw.Draw(image).text(
            place, text, "white", anchor="mm", font_size=size, stroke_width=2, stroke_fill="black"
        )
        files.append(shared(image, rng))
    return files


def product(photo, rng):
    """A thing with the photo's shading, in two colours."""
    place, files = box(photo, rng, rng.uniform(0.2, 0.45)), []
    outline = Image.new("L", photo.size)
    ImageDraw.Draw(outline).ellipse(place, 255)
    shading, hue = photo.convert("L").point(lambda level: 110 + level // 2), rng.randrange(256)
    for turn in (0, rng.randint(50, 200)):
        channels = Image.new("L", photo.size, (hue + turn) % 256), Image.new("L", photo.size, 170), shading
        files.append(shared(Image.composite(Image.merge("HSV", channels).convert("RGB"), photo, outline), rng))
    return files


def animation(photo, rng):
    first, kind = scaled(photo, 320 / max(photo.size)), rng.choice(["GIF", "WEBP", "TIFF", "PNG"])
    rests = [first.rotate(5), first.rotate(10)], [first.rotate(5), first.rotate(-10)]
    return [
        saved(first, kind, save_all=True, append_images=rest, **({"quality": None} if kind == "TIFF" else {}))
        for rest in rests
    ]


def sparse(photo, rng):
    frame, files = box(photo, rng, 0.3), []
    for text in rng.sample(range(10, 100), 2):
        image = Image.new("RGB", photo.size, "white")
        ImageDraw.Draw(image).ellipse(frame, outline="black", width=2)
        ImageDraw.Draw(image).text((frame[0], frame[1]), str(text), "black", font_size=16)
        files.append(shared(image, rng))
    return files


def burst(photo, rng):
    """From a tripod or a steady hand, within one second."""
    shift = rng.choice([0, rng.uniform(0.5, 3)])
    moved = photo.transform(photo.size, Image.AFFINE, (1, 0, shift, 0, 1, shift / 2), Image.BICUBIC)
    inner = (0, 0, photo.width - 8, photo.height - 8)
    return [saved(noisy(frame.crop(inner), rng, 3), quality=94, exif=exif()) for frame in (photo, moved)]


# Edits, after which neither file is spare


def edit(change):
    def make(photo, rng):
        original = saved(photo)
        return original, shared(change(opened(original), rng), rng)

    return make


def spot(image, rng):
    place = box(image, rng, 0.012)
    level = image.crop(place).convert("L").resize((1, 1), Image.BOX).getpixel((0, 0))
    ImageDraw.Draw(image).ellipse(place, (level + (60 if level < 128 else -60),) * 3)
    return image


def red_eye(image, rng):
    place = box(image, rng, 0.015)
    ImageDraw.Draw(image).ellipse(place, (190, 30, 30))
    return image


def redaction(image, rng):
    """Of the busiest of a few places, as a face or a number plate is."""
    place = max(
        (box(image, rng, 0.05) for _ in range(8)), key=lambda place: np.asarray(image.crop(place).convert("L")).std()
    )
    image.paste(image.crop(place).filter(ImageFilter.GaussianBlur(max(image.size) / 100)), place)
    return image


def blurred_face(image, rng):
    """Small, and only a little busier than most of the picture."""
    places = (box(image, rng, 24 / max(image.size)) for _ in range(500))
    # Blurring a plain background changes nothing, and so loses nothing.
    places = list(islice((each for each in places if _change_by_blur(image.crop(each)) > 1.5), 9))
    place = sorted(places, key=lambda place: np.asarray(image.crop(place).convert("L")).std())[len(places) * 2 // 3]
    image.paste(image.crop(place).filter(ImageFilter.GaussianBlur(4)), place)
    return image


def _change_by_blur(patch):
    return np.std(np.asarray(patch.convert("L"), float) - patch.filter(ImageFilter.GaussianBlur(4)).convert("L"))


def watermark(image, rng):
    mask, (x, y, *_) = Image.new("L", image.size), box(image, rng, 0.3)
    ImageDraw.Draw(mask).text((x, y), "© studio", rng.randint(50, 140), font_size=max(image.size) // 16)
    is_light = np.asarray(image.convert("L"))[np.asarray(mask) > 0].mean() > 128
    return Image.composite(Image.new("RGB", image.size, "black" if is_light else "white"), image, mask)


def vignette(image, rng):
    shade = Image.radial_gradient("L").resize(image.size).point(lambda level: level * level // 1000)
    return Image.composite(Image.new("RGB", image.size), image, shade)


def warmer(image, rng):
    return image.convert("RGB", (1.05, 0, 0, 2, 0, 1, 0, 0, 0, 0, 0.95, -2))


def trimmed(image, rng):
    share = rng.uniform(0.005, 0.03)
    return image.crop((round(share * image.width), round(share * image.height), image.width, image.height))


def enhanced(image, rng):
    return ImageEnhance.Sharpness(ImageEnhance.Color(image).enhance(1.25)).enhance(2)


# Copies with nothing of their own


def plain(write):
    def make(photo, rng):
        original = saved(photo, quality=rng.randint(85, 96), exif=exif())
        return original, write(opened(original), rng)

    return make


def with_its_exif(write):
    return plain(lambda image, rng: write(image, rng, exif=exif()))


def resized(image, rng):
    return scaled(image, rng.uniform(max(0.2, min(0.6, 200 / max(image.size))), 0.9), rng.choice(FILTERS))


DIFFERENT = {make.__name__: make for make in (invoice, slide, meme, product, animation, sparse, burst)}
EDITED = {
    **{
        change.__name__: edit(change)
        for change in (spot, red_eye, redaction, blurred_face, watermark, vignette, warmer, trimmed, enhanced)
    },
    "brighter": edit(lambda image, rng: ImageEnhance.Brightness(image).enhance(rng.uniform(1.05, 1.2))),
    "contrast": edit(lambda image, rng: ImageEnhance.Contrast(image).enhance(rng.uniform(1.1, 1.3))),
}
_COPYING = {
    "resized": lambda image, rng, **tags: saved(resized(image, rng), quality=rng.randint(60, 95), **tags),
    "resized, as PNG": lambda image, rng, **tags: saved(resized(image, rng), "PNG", compress_level=1, **tags),
    "resized, as WebP": lambda image, rng, **tags: saved(
        resized(image, rng), "WEBP", quality=rng.randint(60, 90), method=2, **tags
    ),
    "recompressed": lambda image, rng, **tags: saved(image, quality=rng.randint(15, 84), **tags),
    "saved again": lambda image, rng, **tags: saved(image, quality=rng.randint(85, 100), **tags),
    "converted": lambda image, rng, **tags: saved(
        image, rng.choice(["PNG", "WEBP"]), compress_level=1, method=2, **tags
    ),
}
PLAIN = {name: plain(write) for name, write in _COPYING.items()}
PLAIN_WITH_EXIF = {f"{name}, with EXIF": with_its_exif(write) for name, write in _COPYING.items()}

"""Other content in one template. Each maker takes two photos and a seeded generator, and gives two pictures."""

import random

import numpy as np
from hard_pairs import WORDS
from PIL import Image, ImageDraw, ImageOps


def phrase(rng, count):
    return " ".join(rng.choices(WORDS, k=count))


def colour(rng, low=0, high=255):
    return tuple(rng.randint(low, high) for _ in range(3))


def with_each(template, photos, slot, rng):
    """The photo fills the slot, or stands in it whole."""
    left, top, right, bottom = slot
    fit, cards = rng.choice([ImageOps.fit, ImageOps.fit, ImageOps.contain]), []
    for photo in photos:
        inner, card = fit(photo, (right - left, bottom - top)), template.copy()
        card.paste(inner, ((left + right - inner.width) // 2, (top + bottom - inner.height) // 2))
        cards.append(card)
    return cards


def shop_frame(photos, rng):
    card, bar = Image.new("RGB", (800, 800), rng.choice(["white", "white", colour(rng, 200)])), rng.randint(70, 140)
    draw = ImageDraw.Draw(card)
    for top in (0, 800 - bar):
        draw.rectangle((0, top, 800, top + bar), colour(rng, 0, 130))
        draw.text((30, top + bar // 4), phrase(rng, 5).upper(), colour(rng, 190), font_size=rng.randint(30, 48))
    draw.ellipse((660, bar + 10, 780, bar + 130), colour(rng, 0, 200))
    draw.text((680, bar + 50), f"-{rng.randint(10, 70)}%", "white", font_size=36)
    half = rng.randint(130, 250)
    return with_each(card, photos, (400 - half, 400 - half, 400 + half, 400 + half), rng)


def app_screen(photos, rng):
    ground, ink = rng.choice([("white", "black"), ("#111111", "#eeeeee")])
    screen, top = Image.new("RGB", (720, 1440), ground), rng.randint(200, 400)
    draw, bottom = ImageDraw.Draw(screen), top + rng.randint(300, 720)
    draw.rectangle((0, 0, 720, 130), colour(rng, 30, 180))
    draw.text((30, 60), phrase(rng, 2), "white", font_size=44)
    for y in (*range(150, top - 40, 45), *range(bottom + 30, 1280, 45)):
        draw.text((30, y), phrase(rng, rng.randint(3, 7)), ink, font_size=28)
    for x in range(50, 720, 140):
        draw.regular_polygon((x + 30, 1370, 30), rng.randint(3, 6), outline=ink, width=4)
    margin = rng.choice([0, 30, 120])
    return with_each(screen, photos, (margin, top, 720 - margin, bottom), rng)


def meme(photos, rng):
    """One caption over other photos, or one photo under other captions."""
    is_one_photo, size = rng.random() < 0.5, rng.randint(36, 60)
    texts, has_bar, cards = [phrase(rng, 4), phrase(rng, 4)], rng.random() < 0.5, []
    for number in (0, 1):
        card = ImageOps.fit(photos[0 if is_one_photo else number], (800, 600))
        card = ImageOps.expand(card, (0, 140 * has_bar, 0, 0), "white")
        style = {"fill": "black"} if has_bar else {"fill": "white", "stroke_width": 3, "stroke_fill": "black"}
        ImageDraw.Draw(card).text((400, 70), texts[number * is_one_photo].upper(), anchor="mm", font_size=size, **style)
        cards.append(card)
    return cards


def slide(photos, rng):
    ground, seed, cards = rng.choice(["white", "white", "photo", "#16324f"]), rng.random(), []
    for _ in range(2):
        same = random.Random(seed)
        card = ImageOps.fit(photos[0], (1280, 720)) if ground == "photo" else Image.new("RGB", (1280, 720), ground)
        draw, ink = ImageDraw.Draw(card), "black" if ground == "white" else "white"
        draw.rectangle((0, 30, 1280, 130), colour(same, 0, 140))
        draw.rectangle((0, 660, 1280, 720), colour(same, 0, 140))
        draw.text((40, 675), phrase(same, 10), "white", font_size=24)
        card.paste(ImageOps.fit(photos[1], (220, 220)), (1020, 400))
        draw.text((50, 55), phrase(same if same.random() < 0.5 else rng, 4), "white", font_size=48)
        for line in range(same.randint(2, 6)):
            draw.text((80, 190 + 70 * line), f"- {phrase(rng, 6)}", ink, font_size=36)
        cards.append(card)
    return cards


def colour_variant(photos, rng):
    """A packet with the photo's shading and print, in two colours."""
    ground = rng.choice([Image.new("RGB", (700, 700), "white"), ImageOps.fit(photos[1], (700, 700))])
    size, hue, cards = (rng.randint(240, 480), rng.randint(300, 560)), rng.randrange(256), []
    shading, label = ImageOps.fit(photos[0], size).convert("L").point(lambda level: 70 + level * 2 // 3), phrase(rng, 2)
    for turn in (0, rng.randint(45, 210)):
        channels = Image.new("L", size, (hue + turn) % 256), Image.new("L", size, 180), shading
        packet, card = Image.merge("HSV", channels).convert("RGB"), ground.copy()
        ImageDraw.Draw(packet).text((20, 30), label, "white", font_size=40)
        card.paste(packet, tuple(np.subtract(700, size) // 2))
        cards.append(card)
    return cards


TEMPLATES = {make.__name__.replace("_", " "): make for make in (shop_frame, app_screen, meme, slide, colour_variant)}

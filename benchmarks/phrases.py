"""Everyday phrases, written before any result was seen. Settings are tuned on the first list, never on the second."""

TUNING = """
a sandy beach; a red bus; an elephant in the grass; a plate of food; snow on the mountains; a yellow flower;
a horse with her foal; ancient ruins; a child smiling; a sailing boat; a church tower; a waterfall; fish under water;
a city street; sunset over the sea; a stone bridge; people at a market; a forest path; a statue; palm trees;
a lake with reflections; a building at night; a bowl of fruit; a woman in traditional dress; a green field;
a stained glass window; a bicycle; rocks by the sea; a white house; a crowd of people
"""

REPORTED = """
dog on a beach; a bird in flight; a cat lying down; a plane in the sky; a bear in the water; a train on the tracks;
a racing car; autumn leaves; a garden full of flowers; someone swimming; a castle on a hill; a harbour with boats;
a desert with dunes; a deer in the woods; fireworks; a skyline with skyscrapers; an old man; kids playing outside;
a butterfly; a lighthouse; a golden temple; a snowy landscape; cows in a meadow; a lion resting; a coral reef;
a close-up of a face; a dramatic cloudy sky; a narrow alley; a fox in the snow; a tiger; a wooden door; a fountain;
people dancing; a bird on its nest; a river through a valley; a tropical island; a zebra; a musical instrument;
a chair; a motorbike
"""


def phrases(listed: str) -> list[str]:
    return [phrase.strip() for phrase in listed.split(";")]

"""What a comparison says of two contents. Pictures, pages and videos all give the same answer."""

from dataclasses import dataclass, replace


@dataclass(frozen=True, slots=True)
class Side:
    """What was found about one of the two."""

    is_derived: bool = False
    """Its pixels were shown to be the other's, or to be made from them by shrinking and compressing alone."""
    own: tuple[str, ...] = ()
    """The kinds of things inside it that the other lacks."""
    damage: str = ""


@dataclass(frozen=True, slots=True)
class Clues:
    """Hints at which came first. A sign is +1 if the second seems made from the first, and -1 for the reverse."""

    encoding_sign: int = 0
    mark_sign: int = 0
    softening: float = 0
    """The variance of the second's blur beyond the first's, in pixels of the coarser."""
    has_writing: bool = False
    is_edge_to_edge: bool = False


@dataclass(frozen=True, slots=True)
class Preference:
    lead: float = 0
    """Above 0 if the first is the one to keep, below if the second is, and 0 if nothing tells."""
    why: str = ""
    """Said of the one to keep."""

    def __bool__(self) -> bool:
        return bool(self.lead)


@dataclass(frozen=True, slots=True)
class Verdict:
    """It is false for two different pictures."""

    score: float = 0
    first: Side = Side()
    second: Side = Side()
    same_pixels: bool = False
    difference: str = ""
    """What there is between them, besides size and compression."""
    doubt: str = ""
    """What the comparison could not settle, said of either one."""
    clues: Clues = Clues()
    preference: Preference = Preference()
    """By the contents alone."""
    choice: Preference = Preference()
    """Which leads, with their files' names, dates, folders and reach taken in."""
    is_confirmed: bool = False
    """It comes from the originals, and not only from the index."""
    needs_confirming: bool = False
    """The index alone is not sure enough to group the two."""

    def __bool__(self) -> bool:
        return self.score > 0

    @property
    def is_plain_copy(self) -> bool:
        return self.first.is_derived or self.second.is_derived

    def reversed(self) -> "Verdict":
        clues = self.clues
        return replace(
            self,
            first=self.second,
            second=self.first,
            clues=replace(
                clues, encoding_sign=-clues.encoding_sign, mark_sign=-clues.mark_sign, softening=-clues.softening
            ),
            preference=replace(self.preference, lead=-self.preference.lead),
            choice=replace(self.choice, lead=-self.choice.lead),
        )


DERIVED = Side(is_derived=True)
IDENTICAL = Verdict(1.0, DERIVED, DERIVED, same_pixels=True, is_confirmed=True)
"""Of two files with the same bytes."""
DIFFERENT = Verdict(is_confirmed=True)
UNLIKE = Verdict()
"""The index gives no reason to read the originals. This is never remembered."""

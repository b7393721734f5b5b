"""What is known of two contents that belong together."""

from typing import Any, NamedTuple


class Preference(NamedTuple):
    lead: float = 0
    """Above 0 if the first is the one to keep, below if the second is, and 0 if nothing tells."""
    why: str = ""
    """Said of the one to keep."""

    def __bool__(self) -> bool:
        return bool(self.lead)


class Comparison(NamedTuple):
    score: float
    preference: Preference
    """By the contents alone."""
    same_pixels: bool = False
    reduces_to: tuple[bool, bool] = False, False
    """Scaling and compression alone lead from the first to the second; and from the second to the first."""
    difference: str = ""
    """What else there is between them."""
    own: tuple[tuple[str, ...], tuple[str, ...]] = (), ()
    """The kinds of things that each holds besides its pixels, and the other does not."""
    is_confirmed: bool = False
    """On the originals."""
    is_doubtful: bool = False
    """It counts only once it is confirmed."""
    choice: Preference = Preference()
    """Which leads, with their files' names, dates, folders and reach taken in."""

    @staticmethod
    def from_json(value: list[Any] | None) -> "Comparison | None":
        """Of one that was confirmed."""
        if value is None:
            return None
        score, chosen, same_pixels, reduces_to, difference, own, *_ = value
        own = tuple(own[0]), tuple(own[1])
        return Comparison(
            score, Preference(*chosen), same_pixels, tuple(reduces_to), difference, own, is_confirmed=True
        )

    def reversed(self) -> "Comparison":
        return self._replace(
            preference=self.preference._replace(lead=-self.preference.lead),
            choice=self.choice._replace(lead=-self.choice.lead),
            reduces_to=self.reduces_to[::-1],
            own=self.own[::-1],
        )

"""What a text search returns."""

from lookalike.drawing.result_list import ResultList
from lookalike.results import Match


class TextMatches(ResultList[Match]):
    """A list of matches that also says how much of the library the model has looked at."""

    seen: int = 0
    """The distinct pictures that it has scored. A better match may lie among the rest."""
    pictures: int = 0
    """All that the question is about."""
    kept: bool = True
    """False if the index was read-only or busy, so that what was described for this search is lost."""

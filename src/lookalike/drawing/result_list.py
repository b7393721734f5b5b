"""The list that results come in."""

from typing import Any, TypeVar

from lookalike.results import DuplicateGroup, Match

Result = TypeVar("Result", bound=Match | DuplicateGroup)


class ResultList(list[Result]):
    """A list like any other, except that a notebook shows it, and its slices, as thumbnails."""

    def __getitem__(self, key: Any) -> Any:
        found = super().__getitem__(key)
        return ResultList(found) if isinstance(key, slice) else found

    def _repr_html_(self) -> str | None:
        from lookalike.drawing.notebook import as_html

        return as_html(self)

"""Attributes that are worked out when they are first needed."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class lazy_property(Generic[Value]):
    """Python 3.11's `cached_property` holds one lock for all instances, which makes threads take turns."""

    def __init__(self, function: Callable[[Any], Value]) -> None:
        self._function = function

    def __get__(self, instance: object, owner: type | None = None) -> Value:
        value = vars(instance)[self._function.__name__] = self._function(instance)
        return value

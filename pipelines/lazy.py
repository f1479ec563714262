"""A property that is worked out on first use."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar, cast

T = TypeVar("T")


class cached_property(Generic[T]):
    """Like the standard one, which in Python 3.11 holds one lock for all instances and so serialises threads."""

    def __init__(self, work: Callable[[Any], T]) -> None:
        self._work = work
        self.__doc__ = work.__doc__

    def __set_name__(self, _owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: Any, _owner: type | None = None) -> T:
        return instance.__dict__.setdefault(self._name, self._work(instance)) if instance is not None else cast(T, self)

"""Remember what a function said of each word."""

from collections.abc import Callable, Hashable
from typing import Any

_MOST_ENTRIES, _LONGEST_KEY = 1 << 16, 64


class Memo(dict[Hashable, Any]):
    """`memo[key]` is `function(key)`. A hit costs half as much as with `lru_cache`, and no long key is kept."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self._function = function

    def __missing__(self, key: Hashable) -> Any:
        value = self._function(key)
        if len(self) >= _MOST_ENTRIES:
            self.clear()
        if len(str(key)) <= _LONGEST_KEY:
            self[key] = value
        return value

"""Finding typed letters among many names, fast enough to follow the typing."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Generic, TypeVar

T = TypeVar("T")

_ACCENTS = re.compile("[\u0300-\u036f]")


def folded(text: str) -> str:
    """The text without case or accents, so that "jose" finds "José"."""
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))


class Findable(list[T], Generic[T]):
    """Records with the text that finds each. Make a long one off the GUI thread."""

    def __init__(self, records: Sequence[T], texts: Iterable[str]) -> None:
        super().__init__(records)
        self._texts = [folded(text) for text in texts]

    def containing(self, wanted: str) -> list[T]:
        needle = folded(wanted.strip())
        return [record for record, text in zip(self, self._texts, strict=True) if needle in text]

    def likeliest(self, wanted: str, most: int) -> list[T]:
        """The first `most` matches. Those that start with the text come before the others."""
        needle = folded(wanted.strip())
        found = [n for n, text in enumerate(self._texts) if needle in text]
        first = islice((n for n in found if self._texts[n].startswith(needle)), most)
        return [self[n] for n in dict.fromkeys([*first, *found[:most]])][:most]

"""Finding a person's name in text, however it was typed, without touching anyone else's."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from database.erased import ERASED

Span: TypeAlias = tuple[int, int]

_WORDS = re.compile(r"[^\W_]+")
_RUN_TOGETHER = 7  # characters from which "johndoe" is a name, where "albert" isn't Al Bert
_LEAST_DIGITS = 5  # a shorter number turns up in dates and counters
# Where Trident's own warnings name a suspect (app.enrol.checks and app.shared_audio).
_NAMED = re.compile(
    r"a reference of (.*)\. Check whose|another suspect, (.*) \(score"
    r"|reference clip \d+ of (.*)\. A recording always|reference clip \d+ of (.*)\.$"
)
_IN_FILE_NAME = re.compile(r"\S*(\.[a-z]\w{1,3}\b|[/\\])", re.IGNORECASE)
_BEFORE_FILE_NAME = re.compile(r"([^.:]|\.(?! ))*?\.[a-z]\w{1,3}\b", re.IGNORECASE)


class Mentions:
    """Finds names as whole words, in any letter case, with or without accents or separators."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = sorted(set(names), key=len, reverse=True)
        self._patterns = [(name, _pattern(name)) for name in self._names]
        self._spared: list[tuple[str, re.Pattern[str]]] = []

    def spare(self, others: Iterable[str]) -> list[str]:
        """Leave other people's names whole. Returns those that hold one of these names."""
        alike = sorted({other for other in others if self.occur_in(other)})
        self._spared += [(other, _pattern(other)) for other in alike]
        return alike

    def occur_in(self, text: str) -> bool:
        return any(_found(pattern, text) for _, pattern in self._patterns)

    def spans(self, text: str, generated: bool = False) -> list[Span]:
        """Where the names stand in the text, in order, and joined where they overlap.

        In `generated` text, which Trident wrote, a word counts as a name only in some places.
        """
        return _joined(
            span
            for name, pattern in self._patterns
            for span in _found(pattern, text)
            if _is_a_name(name, text, span, generated) and not self._is_spared(text, span)
        )

    def erase(self, text: str, generated: bool = False, word: str = ERASED) -> str:
        return replaced(text, self.spans(text, generated), word)

    def _is_spared(self, text: str, span: Span) -> bool:
        return any(
            start <= span[0] and span[1] <= end and ((start, end) != span or text[start:end] == who)
            for who, pattern in self._spared
            for start, end in _found(pattern, text)
        )


def replaced(text: str, spans: Iterable[Span], word: str = ERASED) -> str:
    for start, end in reversed(_joined(spans)):
        text = text[:start] + word + text[end:]
    return text


def names_a_suspect(generated: str, span: Span) -> bool:
    """Whether the span lies where one of Trident's warnings puts a suspect's name."""
    return any(
        match.start(group) <= span[0] and span[1] <= match.end(group)
        for match in _NAMED.finditer(generated)
        for group in range(1, _NAMED.groups + 1)
    )


def _joined(spans: Iterable[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start < joined[-1][1]:
            joined[-1] = joined[-1][0], max(joined[-1][1], end)
        else:
            joined.append((start, end))
    return joined


def likely_in(text: str, names: Iterable[str]) -> list[str]:
    """A quick sieve for a whole gallery's names. It passes every name that `Mentions` finds."""
    folded = _fold(text)
    return [name for name in names if all(word in folded for word in _WORDS.findall(_fold(name)))]


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    plain = unicodedata.normalize("NFKD", text).casefold().replace("\u0131", "i")
    return "".join(c for c in plain if not unicodedata.combining(c))


def _pattern(name: str) -> re.Pattern[str]:
    folded = _fold(name) or name
    words = _WORDS.findall(folded)
    forms = [re.escape(folded)]
    if len(words) > 1:
        joined = "".join(words)
        unmistakable = len(joined) >= _RUN_TOGETHER or not (joined.isascii() and joined.isalpha())
        gap = rf"(?:%20|[\W_]){{{0 if unmistakable and not joined.isdigit() else 1},3}}"
        forms.append(gap.join(words))
        if all(word.isalpha() for word in words):  # the surname first
            forms.append(gap.join([words[-1], *words[:-1]]))
    return re.compile("|".join(forms))


def _found(pattern: re.Pattern[str], text: str) -> list[Span]:
    if not pattern.search(_fold(text)):
        return []
    return [span for span in _spans(pattern, text) if all(_is_edge(text, at) for at in span)]


def _spans(pattern: re.Pattern[str], text: str) -> Iterator[Span]:
    """Match the folded text, and map each match back to positions in `text`."""
    parts = [_fold(character) for character in text]
    origin = [*(at for at, part in enumerate(parts) for _ in part), len(text)]
    for match in pattern.finditer("".join(parts)):
        start, end = match.span()
        yield origin[start], max(origin[end], origin[end - 1] + 1)


def _is_edge(text: str, at: int) -> bool:
    """Whether a word may begin or end here. In Chinese or Thai that is anywhere."""
    before = unicodedata.normalize("NFC", text[max(at - 3, 0) : at])[-1:]
    after = text[at : at + 1]
    if before.isdigit() and after.isdigit():
        return False
    if not (_spaced_letter(before) and _spaced_letter(after)):
        return True
    return before.islower() and after.isupper()


def _spaced_letter(character: str) -> bool:
    if not character.isalpha():
        return False
    wide = unicodedata.east_asian_width(character) == "W"
    return not wide and not unicodedata.name(character, "").startswith(("THAI", "LAO", "KHMER"))


def _is_a_name(name: str, text: str, span: Span, generated: bool) -> bool:
    start, end = span
    if generated and names_a_suspect(text, span):
        return True
    if len(name) == 1 or (name.isdigit() and len(name) < _LEAST_DIGITS):
        return not generated and span == (0, len(text))
    if not (generated and name.isascii() and name.isalpha()):
        return True
    in_path = text[start - 1 : start] in ("/", "\\") or _IN_FILE_NAME.match(text, end)
    return bool(in_path or (len(name) > 3 and _BEFORE_FILE_NAME.match(text, end)))

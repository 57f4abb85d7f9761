"""From text to lines of glyphs, with font fallback, joining and right-to-left order.

reportlab's own shaping can't replace this. It has no font fallback, it garbles a word that
changes font (a name followed by a comma), and copied Indic text loses letters. It also puts the
words of an Arabic or Hebrew name in the wrong order without `rlbidi`, which isn't on PyPI.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import uharfbuzz
from bidi import algorithm

from app.charts.fonts import JOINERS, REGULAR, font_for, has, shaper

# Kerned or ligated words come out of a PDF in pieces when they are copied or searched.
_FEATURES = {"kern": False, "liga": False}
_MARK = "\u0300"  # any combining mark: it takes the direction of the letter before it


class Letter(NamedTuple):
    character: str
    font: Path
    level: int  # the bidirectional embedding level (Unicode annex 9); odd is right to left


class Glyph(NamedTuple):
    """One shaped glyph. Lengths are in ems."""

    id: int
    text: str  # what copying it gives
    start: int  # where its characters begin in the run
    advance: float
    x_offset: float
    y_offset: float


@dataclass(frozen=True, eq=False)  # hashed by identity, which is quick
class Run:
    font: Path
    glyphs: tuple[Glyph, ...]  # from left to right


def letters_of(text: str, preferred: Path) -> list[Letter]:
    """Give each character its font and direction. The first letter sets the base direction."""
    if text.isascii():
        return list(map(_ascii(preferred).__getitem__, text))
    letters = []
    font = preferred
    for character, level in zip(text, _levels(text), strict=True):
        if not (character in JOINERS or (_is_attached(character) and has(font, character))):
            font = preferred if has(preferred, character) else font_for(character) or REGULAR
        letters.append(Letter(character, font, level))
    return letters


def break_lines(letters: Sequence[Letter], width_em: float) -> list[Sequence[Letter]]:
    """Break at spaces and between Chinese characters, and within a word only if it can't fit."""
    advances = _advances(letters)
    lines = []
    start = break_at = 0
    for index, letter in enumerate(letters):
        if letter.character == " " or _is_attached(letter.character):
            continue
        before = letters[index - 1].character
        if index and (before == " " or unicodedata.east_asian_width(before) == "W"):
            break_at = index
        if index > start and advances[index + 1] - advances[start] > width_em:
            end = break_at if break_at > start else index
            lines.append(letters[start : end - (letters[end - 1].character == " ")])
            start = end
    return [*lines, letters[start:]]


def shape_line(letters: Sequence[Letter]) -> list[Run]:
    """The runs of one line, from left to right."""
    runs = list(_runs(letters))
    for level in range(max((level for level, _ in runs), default=0), 0, -1):
        stretches = groupby(runs, key=lambda run: run[0] >= level)
        runs = [run for deep, group in stretches for run in list(group)[:: -1 if deep else 1]]
    return [run for _, run in runs]


def width_of(runs: Sequence[Run]) -> float:
    return sum(glyph.advance for run in runs for glyph in run.glyphs)


@cache
def _is_attached(character: str) -> bool:
    return character in JOINERS or unicodedata.category(character).startswith("M")


@cache
def _ascii(font: Path) -> dict[str, Letter]:
    return {chr(code): Letter(chr(code), font, 0) for code in range(128)}


def _levels(text: str) -> list[int]:
    if not any(unicodedata.bidirectional(c) in ("R", "AL", "AN") for c in text):
        return [0] * len(text)
    text = "".join(_MARK if c in JOINERS else c for c in text)  # or the algorithm drops them
    storage = algorithm.get_empty_storage()
    storage["base_level"] = algorithm.get_base_level(text)
    storage["base_dir"] = "LR"[storage["base_level"]]
    algorithm.get_embedding_levels(text, storage)
    algorithm.explicit_embed_and_overrides(storage, False)
    algorithm.resolve_weak_types(storage, False)
    algorithm.resolve_neutral_types(storage, False)
    algorithm.resolve_implicit_levels(storage, False)
    return [character["level"] for character in storage["chars"]]


def _advances(letters: Sequence[Letter]) -> list[float]:
    """The width before each letter, and after the last."""
    before = [0.0]
    for text, font, level in _stretches(letters):
        widths = [0.0] * len(text)
        for glyph in _shape(text, font, level).glyphs:
            widths[glyph.start] += glyph.advance
        for width in widths:
            before.append(before[-1] + width)
    return before


def _stretches(letters: Sequence[Letter]) -> Iterator[tuple[str, Path, int]]:
    for (font, level), group in groupby(letters, key=lambda letter: (letter.font, letter.level)):
        yield "".join(letter.character for letter in group), font, level


def _runs(letters: Sequence[Letter]) -> Iterator[tuple[int, Run]]:
    for text, font, level in _stretches(letters):
        yield level, _shape(text, font, level)


@lru_cache(4096)
def _shape(text: str, font: Path, level: int) -> Run:
    buffer = uharfbuzz.Buffer()
    buffer.cluster_level = uharfbuzz.BufferClusterLevel.MONOTONE_CHARACTERS
    buffer.add_codepoints([ord(character) for character in text])
    buffer.direction = "rtl" if level % 2 else "ltr"
    buffer.guess_segment_properties()
    uharfbuzz.shape(shaper(font), buffer, _FEATURES)

    em = shaper(font).face.upem
    infos, places = buffer.glyph_infos, buffer.glyph_positions
    starts = sorted({info.cluster for info in infos})
    ends = dict(zip(starts, [*starts[1:], len(text)], strict=True))
    glyphs = []
    for start, group in groupby(zip(infos, places, strict=True), key=lambda pair: pair[0].cluster):
        cluster, spelling = list(group), text[start : ends[start]][:: -1 if level % 2 else 1]
        for n, (info, place) in enumerate(cluster):
            # Viewers read glyphs from left to right, and turn right-to-left text round afterwards.
            share = spelling[n:] if n == len(cluster) - 1 else spelling[n : n + 1]
            lengths = (place.x_advance / em, place.x_offset / em, place.y_offset / em)
            glyphs.append(Glyph(info.codepoint, share, start, *lengths))
    return Run(font, tuple(glyphs))

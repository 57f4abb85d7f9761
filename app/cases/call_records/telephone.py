"""Telephone numbers, which are kept as typed and compared in a normal form."""

import re
import unicodedata

from app.errors import CaseworkError
from app.names import clean_line
from models.trials.rows import folded

_SCIENTIFIC = re.compile(r"[+-]?\d+([.,]\d+)?e[+-]?\d+")
_SUBSCRIBER_DIGITS = 7  # fewer digits than this end many unrelated numbers


def clean_number(text: str) -> str:
    """The number as it is stored. It may be empty, or a word such as "Withheld"."""
    number = clean_line(text)
    if _SCIENTIFIC.fullmatch(folded(number)):
        raise CaseworkError(
            f"A spreadsheet has shortened a telephone number to {number}, and digits may be lost. "
            "Use the carrier's original file, or import its numbers into the spreadsheet as text."
        )
    return number


def normal_number(text: str) -> str:
    """The digits without leading zeros, so that +44 (0)20 and 0044 20 agree.

    No country is assumed. A name or an address is only folded.
    """
    number = "".join(c for c in folded(text) if unicodedata.category(c) != "Cf")
    number = number.removeprefix("tel:")
    if any(map(str.isalpha, number)):
        return number
    number = re.sub(r"^(\+?\d+)[.,]0$", r"\1", number)  # exported as a decimal
    digits = "".join(str(int(c)) for c in number.replace("(0)", "") if c.isdecimal())
    return digits.lstrip("0") or digits


def number_matches(number: str, wanted: str) -> bool:
    """Whether a filter shows this number: `wanted` is part of it, or adds a country code to it."""
    have, want = normal_number(number), normal_number(wanted)
    if not want:
        return not wanted.strip()
    return want in have or (len(have) >= _SUBSCRIBER_DIGITS and want.endswith(have))

"""Names of suspects, cases, examiners and files, in any script."""

import re
import unicodedata
from pathlib import Path

from app.errors import CaseworkError

MAX_NAME_LENGTH = 200
MAX_NOTE_LENGTH = 1000
DEFAULT_CASE = "Unfiled"

# Controls, line breaks, and the surrogates that stand for undecodable bytes.
_UNPRINTABLE = {"Cc", "Zl", "Zp", "Cs"}
# Pasted along with a name, unseen: the byte-order mark, zero-width space and direction marks.
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f"))


def clean_name(text: str, of: str) -> str:
    """The name as it is stored and looked up. `of` says what it names, such as "suspect"."""
    name = unicodedata.normalize("NFC", text.translate(_INVISIBLE)).strip()
    if not name:
        raise CaseworkError(f"The {of}'s name is empty. Type one.")
    if len(name) > MAX_NAME_LENGTH:
        raise CaseworkError(
            f"The {of}'s name is longer than the limit of {MAX_NAME_LENGTH} characters. Shorten it."
        )
    if printable(name) != name:
        raise CaseworkError(
            f"The {of}'s name, {printable(name)}, holds a line break, a control character or "
            "bytes that aren't text. Type it again."
        )
    return name


def clean_examiner(text: str) -> str:
    """Like `clean_name`, but an examiner may be left unnamed."""
    return clean_name(text, "examiner") if text.strip() else ""


def clean_note(text: str, limit: int = MAX_NOTE_LENGTH) -> str:
    """Text with its line breaks, and at most one blank line in a row. It may be empty."""
    lines = unicodedata.normalize("NFC", text).splitlines()
    note = "\n".join(printable(" ".join(line.split())) for line in lines)
    note = re.sub("\n{3,}", "\n\n", note.strip())
    if len(note) > limit:
        raise CaseworkError(
            f"The note is longer than the limit of {limit:,} characters. Shorten it."
        )
    return note


def clean_line(text: str) -> str:
    """Like `clean_note`, but on one line."""
    return clean_note(" ".join(text.split()))


def indented(note: str) -> str:
    """Indent a note's later lines, so that in a terminal they don't look like new entries."""
    return re.sub("\n(?!\n)", "\n      ", note)


def file_name(path: Path) -> str:
    return printable(unicodedata.normalize("NFC", path.name or str(path)))


def printable(text: str) -> str:
    return "".join("\ufffd" if unicodedata.category(c) in _UNPRINTABLE else c for c in text)

"""A reference's standing in words, the same in the window, the terminal and the PDF."""

from app.outcome.numbers import counted
from app.records import Reference, Ruling

SET_ASIDE = (
    "Set aside: the voice is unlike the suspect's other clips, so it isn't in the template. "
    "Listen to it, then accept it or remove it."
)
ALL_WAITING = "Every suspect's clips are set aside. Accept the right ones, then search again."


def standing(reference: Reference, reasons: bool = True) -> list[str]:
    """Empty for a reference that nobody had to rule on."""
    said = [SET_ASIDE] if reference.set_aside else []
    if ruling := reference.accepted:
        said.append(
            f"Accepted {_signed(ruling)}, though the voice is unlike the suspect's other clips."
            + _because(ruling) * reasons
        )
    if ruling := reference.natural:
        said.append(
            f"The disguise detector was overruled {_signed(ruling)}: the clip counts as natural "
            f"speech.{_because(ruling) * reasons}"
        )
    return said


def waiting(name: str) -> str:
    return (
        f"{name} isn't searched for yet: the clips don't sound like one person, and nothing shows "
        "which is right. Listen to them, and accept those of this suspect."
    )


def not_searched(count: int) -> str:
    return (
        f"Not searched: {counted(count, 'suspect')} whose clips are all set aside. "
        "Listen to the clips, and accept the right ones."
    )


def _signed(ruling: Ruling) -> str:
    return (f"by {ruling.examiner} " if ruling.examiner else "") + f"on {ruling.made_at:%Y-%m-%d}"


def _because(ruling: Ruling) -> str:
    return f" Reason: {ruling.reason}" if ruling.reason else ""

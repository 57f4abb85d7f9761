"""What protection does and doesn't do, in words."""

from models.protection.outcome import CloneCheck

CAUTION = (
    "Protection isn't anonymity: the speaker can still be recognised, by ear and by Trident. It is "
    "no guarantee against cloners that we haven't tested, and some clones passed even in our "
    "tests. Any unprotected recording of the speaker can still be cloned."
)


def movement(check: CloneCheck) -> str:
    """How far Trident's own clone moved from the speaker, and what that shows."""
    before, after, mark = _told_apart(check.before, check.after, check.accepted_from)
    verb = "fell" if check.after < check.before else "rose"
    moved = f"stayed at {after}" if before == after else f"{verb} from {before} to {after}"
    if check.after >= check.accepted_from:
        verdict = "A clone of the protected copy still passes, so don't rely on this copy."
    elif check.before >= check.accepted_from:
        verdict = (
            "A clone of the original passes, and a clone of the protected copy doesn't. Protection "
            "knows this cloner, so others may do better."
        )
    else:
        verdict = "A clone of the original didn't pass either, so this check proves nothing."
    return (
        f"The likeness of Trident's own test clone {moved}, where {mark} or more passes for the "
        f"speaker. {verdict}"
    )


def _told_apart(before: float, after: float, mark: float) -> list[str]:
    """A likeness that just fails must not read as the mark itself."""
    close = any(each < mark and f"{each:.2f}" == f"{mark:.2f}" for each in (before, after))
    return [f"{each:.{4 if close else 2}f}" for each in (before, after, mark)]

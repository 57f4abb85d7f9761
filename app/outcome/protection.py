"""What protection does and doesn't do, in words."""

from collections.abc import Mapping

from models.protection.outcome import CloneCheck

CAUTION = (
    "Protection isn't anonymity: the speaker can still be recognised, by ear and by Trident. It is "
    "no guarantee against cloners that we haven't tested, and some clones passed even in our "
    "tests. Any unprotected recording of the speaker can still be cloned."
)


def clone_check_sentence(check: CloneCheck) -> str:
    """How far Trident's own clone moved from the speaker, and what that shows."""
    before, after, mark = likeness_figures(check)
    verb = "fell" if check.after < check.before else "rose"
    moved = f"stayed at {after}" if before == after else f"{verb} from {before} to {after}"
    if check.still_passes:
        verdict = "A clone of the protected copy still passes, so don't rely on this copy."
    elif check.stopped:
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


def doubts(checks: Mapping[str, CloneCheck]) -> list[str]:
    """The verdicts that should stop an export, each with the names of its voices."""
    passing = [who for who, check in checks.items() if check.still_passes]
    untested = [who for who, check in checks.items() if not (check.still_passes or check.stopped)]
    lines = {
        "At this strength, a test clone still passes for {}.": passing,
        "The check proves nothing for {}: a test clone of the original didn't pass.": untested,
    }
    return [line.format(", ".join(who)) for line, who in lines.items() if who]


def likeness_figures(check: CloneCheck) -> list[str]:
    """Before, after and the pass mark, with more digits if a failure would read as the mark."""
    figures, mark = (check.before, check.after, check.accepted_from), check.accepted_from
    close = any(each < mark and f"{each:.2f}" == f"{mark:.2f}" for each in figures)
    return [f"{each:.{4 if close else 2}f}" for each in figures]

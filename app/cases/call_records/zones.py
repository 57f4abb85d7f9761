"""Time zones, as they are written after a time."""

import re
from datetime import datetime, timedelta, timezone, tzinfo

from app.errors import CaseworkError

# Hours east of UTC. BST, CST, EST, IST, PST and the like each stand for several zones.
_HOURS = {
    **{"z": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3},
    **{"hkt": 8, "sgt": 8, "jst": 9, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13},
    **{"edt": -4, "mdt": -6, "pdt": -7},
}
_OFFSET = re.compile(r"(?:utc|gmt)? ?([+-])(0?\d|1[0-4])(?::?([0-5]\d))?")


def placed(time: datetime, written: str, zone: tzinfo | None) -> datetime:
    """The time with the offset of its `written` zone, or else of `zone`, or else with none."""
    if written in _HOURS:
        return time.replace(tzinfo=timezone(timedelta(hours=_HOURS[written])))
    if match := _OFFSET.fullmatch(written):
        offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
        return time.replace(tzinfo=timezone(-offset if match[1] == "-" else offset))
    if not written and zone is None:
        return time
    # The two folds differ in the hour that a change of the clocks skips or repeats.
    folds = [time.replace(tzinfo=zone, fold=fold) for fold in (0, 1)]
    named = [fold for fold in folds if written in ("", (fold.tzname() or "").casefold())]
    offsets = {fold.utcoffset() or timedelta() for fold in named}
    if not offsets:
        raise CaseworkError(
            f"The time zone '{written.upper()}' is unknown, or stands for several zones. "
            "Write its offset from UTC instead, such as +01:00."
        )
    if len(offsets) > 1:
        raise CaseworkError(
            f"The clocks changed in {zone} around {time:%Y-%m-%d %H:%M}. "
            "Add the offset from UTC, such as +01:00."
        )
    return time.replace(tzinfo=timezone(offsets.pop()))

"""The false-lead rates that an analyst may ask for."""

from app.errors import CaseworkError
from app.outcome.numbers import percent
from models.calibration.calibration import MEASURED_AT

FALSE_LEAD_RATES = (0.0001, 0.5)  # the least and the most that can be asked for


def check_false_lead_rate(rate: float) -> float:
    least, most = FALSE_LEAD_RATES
    if not least <= rate <= most:
        raise CaseworkError(
            f"The false-lead rate must lie between {percent(least)} and {percent(most)}, "
            f"and {percent(rate)} doesn't."
        )
    return rate


def rate_for_each(rate: float, voices: int) -> float:
    """So that a false lead for any of the voices comes at `rate` at most (Bonferroni).

    It is rounded down to a rate at which errors were measured, so that each answer can state them.
    """
    if voices <= 1:
        return rate
    share = round(rate / voices, 12)
    return max((measured for measured in MEASURED_AT if measured <= share), default=share)

"""How a measured rate is written in a table."""

from collections.abc import Sequence


def percent_cell(rate: float | None) -> str:
    """A measured rate for a table, in percent. Rounding never turns a few errors into none."""
    if rate is None:
        return "-"
    if 1e-9 < min(rate, 1 - rate) < 0.0005:
        return "<0.1" if rate < 0.5 else ">99.9"
    return f"{100 * rate:.1f}"


def percent_with_interval(rate: float | None, interval: Sequence[float] | None) -> str:
    """Such as "4.2 (3.0–5.9)", or the rate alone if it has no interval."""
    return percent_cell(rate) + (f" ({'–'.join(map(percent_cell, interval))})" if interval else "")

"""A measured rate as a cell of a table."""


def percent(fraction: float | None) -> str:
    """Rounding never turns a few errors into none."""
    if fraction is None:
        return "-"
    if 1e-9 < min(fraction, 1 - fraction) < 0.0005:
        return "<0.1" if fraction < 0.5 else ">99.9"
    return f"{100 * fraction:.1f}"

"""Figures as rows of plain text: the same in the window, on the command line and in the PDF."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.outcome.numbers import counted
from app.validation.record import Validation
from models.calibration.calibration import MEASURED_AT
from models.calibration.fitting.checks import Check
from models.evaluation.figures import Cost, Figures, Rate
from models.evaluation.linkability import Overlap, Scenario, always_and_ever
from models.evaluation.percentages import percent_cell
from models.evaluation.sweep_records import Sweep

_NOMINAL_RATE = 0.01
_USUAL_GALLERY = 20
_COUNTS = {"cannot_assess": "Too short", "errors": "Unread", "unenrolled": "Unenrolled"}
_DISGUISE_RATES = {
    "imitated_first": "Imitated first",
    "heard_as_disguised": "Heard as disguised",
    "disguise_eer": "Disguise EER",
}

Named = Sequence[tuple[str, Figures]]


@dataclass(frozen=True)
class NumberTable:
    """The first column names the rows, and the others hold numbers."""

    title: str
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    note: str


def tables(validation: Validation) -> list[NumberTable]:
    named = [(group.name, group.figures) for group in validation.groups]
    found = [ranking_table(named, validation.suspects), *disguise_tables(named)]
    found.append(
        cost_table(
            "Likelihood ratios of the calibration in use",
            [(name, figures.cost) for name, figures in named],
        )
    )
    if validation.calibration:
        costs = [(group.name, group.new_cost) for group in validation.groups if group.new_cost]
        title = "Likelihood ratios of the new calibration, cross-validated by speaker"
        found += [cost_table(title, costs, explained=False), _search_table(validation)]
    return found


def ranking_table(named: Named, suspects: int, heading: str = "Condition") -> NumberTable:
    """EER and top-k rates. A top-k is left out if there are no more than k suspects."""
    rates = {"eer": "EER"} | {f"top{k}": f"Top-{k}" for k in (1, 3, 5) if k < suspects}
    counts = {"probes": "Probes"}
    counts |= {k: v for k, v in _COUNTS.items() if any(getattr(f, k) for _, f in named)}
    rows = tuple(
        (
            name,
            *(f"{getattr(figures, key):,}" for key in counts),
            *(with_interval(getattr(figures, key)) for key in rates),
        )
        for name, figures in named
    )
    note = "Percent, with 95% intervals bootstrapped over speakers."
    return NumberTable("Ranking", (heading, *counts.values(), *rates.values()), rows, note)


def disguise_tables(named: Named, heading: str = "Condition") -> list[NumberTable]:
    """The table of disguise rates, or no table if none was measured."""
    keys = [k for k in _DISGUISE_RATES if any(getattr(f, k).value is not None for _, f in named)]
    rows = tuple((name, *(with_interval(getattr(f, key)) for key in keys)) for name, f in named)
    header = (heading, *(_DISGUISE_RATES[key] for key in keys))
    return [NumberTable("Disguise", header, rows, "Percent, as above.")] if keys else []


def cost_table(
    title: str,
    costs: Sequence[tuple[str, Cost]],
    heading: str = "Condition",
    explained: bool = True,
) -> NumberTable:
    rows = tuple(
        (
            name,
            percent_cell(cost.rated),
            "not validated" if cost.cllr is None else f"{cost.cllr:.3f}",
            "-" if cost.cllr_min is None else f"{cost.cllr_min:.3f}",
        )
        for name, cost in costs
    )
    note = (
        "Cllr is 0 for perfect ratios, 1 for useless ones and above 1 for misleading ones. "
        "Cllr_min is the best that recalibrating them could reach; with no ratios, it is that of "
        "the scores."
    )
    note = note if explained else ""
    if misleading := [name for name, cost in costs if (cost.cllr or 0) >= 1]:
        note = f"Don't rely on these ratios for: {', '.join(misleading)}. {note}".strip()
    return NumberTable(title, (heading, "Given a ratio, %", "Cllr", "Cllr_min"), rows, note)


def lead_rates(check: Check) -> tuple[float, float | None, float | None]:
    """False leads, misses, and leads of the imitated person, in the searches of `leads_note`."""
    at, size = MEASURED_AT.index(_NOMINAL_RATE), _usual_size(check)
    peers, mixed = check.among_peers[size], check.among_strangers[size]
    return (
        max(peers.false_lead[at], mixed.false_lead[at]),  # as a result does
        peers.miss[at] if peers.miss else None,
        check.imitated_lead[size][at] if check.imitated_lead else None,
    )


def leads_note(check: Check) -> str:
    suspects = counted(check.among_peers[_usual_size(check)].gallery_size, "suspect")
    return (
        f"Percent of searches of {suspects}, at a nominal {_NOMINAL_RATE:.0%} of false leads, "
        "cross-validated by speaker."
    )


def _usual_size(check: Check) -> int:
    """The place of the largest gallery that is no larger than a usual one."""
    return sum(rates.gallery_size <= _USUAL_GALLERY for rates in check.among_peers) - 1


def _search_table(validation: Validation) -> NumberTable:
    rows = [
        (
            check.condition + ("" if check.fitted else " *"),
            f"{check.among_peers[_usual_size(check)].calls:,}",
            *map(percent_cell, lead_rates(check)[:2]),
        )
        for check in validation.checks
    ]
    note = leads_note(validation.checks[0])
    if not all(check.fitted for check in validation.checks):
        note += " * This engine can't hear disguise, so no rate is promised for these calls."
    header = "Condition", "Calls", "False leads", "Misses"
    return NumberTable("Leads of the new calibration", header, tuple(rows), note)


def sweep_table(sweep: Sweep) -> NumberTable:
    rows = tuple(
        (
            point.level,
            point.condition,
            f"{point.probes:,}",
            f"{point.suspects:,}",
            *map(with_interval, (point.eer, point.top1)),
            with_interval(point.top5) if point.suspects > 5 else "-",
        )
        for point in sorted(sweep.points, key=lambda point: point.condition)
    )
    header = "Level", "Condition", "Probes", "Suspects", "EER", "Top-1", "Top-5"
    return NumberTable(sweep.title, header, rows, "")


def linkability_tables(
    scenarios: Sequence[Scenario], overlaps: Sequence[Overlap], each_speaker: bool
) -> list[NumberTable]:
    names = [f"{s.engine}, {s.converter}, {s.length} pooled" for s in scenarios]
    rows = tuple(
        (
            name,
            str(len(s.rates)),
            *map(percent_cell, (s.mean, *s.quartiles)),
            str(len(s.easy)),
            str(len(s.hard)),
        )
        for name, s in zip(names, scenarios, strict=True)
    )
    header = "Scenario", "Speakers", "Mean", "Q1", "Q3", "Easy", "Hard"
    note = "Percent. Easy speakers lie above Q3, and hard ones at or below Q1."
    for kind in ("easy", "hard"):
        always, ever = always_and_ever(scenarios, kind)
        note += f" Always {kind}: {len(always)}; at least once: {len(ever)}."
    if any(s.quartiles[0] == s.quartiles[1] for s in scenarios):
        note += " Where Q1 equals Q3, the sets and their overlaps say little."
    found = [NumberTable("Linkability", header, rows, note)]
    if overlaps:
        rows = tuple(
            (o.factor, o.speakers, str(o.pairs), f"{o.mean:.2f}", f"{o.deviation:.2f}")
            for o in overlaps
        )
        columns = "What differs", "Speakers", "Pairs", "Mean", "Deviation"
        found.append(NumberTable("Jaccard similarity of the sets", columns, rows, ""))
    if each_speaker:
        for name, s in zip(names, scenarios, strict=True):
            sets = dict.fromkeys(s.easy, "easy") | dict.fromkeys(s.hard, "hard")
            ranked = sorted(s.rates.items(), key=lambda item: -item[1])
            rows = tuple((who, percent_cell(rate), sets.get(who, "")) for who, rate in ranked)
            found.append(NumberTable(name, ("Speaker", "Rate", "Set"), rows, ""))
    return found


def with_interval(rate: Rate) -> str:
    if rate.interval is None:
        return percent_cell(rate.value)
    low, high = map(percent_cell, rate.interval)
    return f"{percent_cell(rate.value)} ({low}-{high})"

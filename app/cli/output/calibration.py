"""What `trident calibrate` prints: Markdown tables, in percent."""

from collections.abc import Sequence

import numpy as np

from app.names import printable
from models.calibration.calibration import MEASURED_AT, Rates
from models.calibration.fitting.checks import Check
from models.calibration.fitting.fit import ARCHIVE_SIZES, LINK_SIZES, Fit
from models.evaluation.markdown import markdown_table
from models.evaluation.percentages import percent_cell

_RATE = 0.01
_AT = MEASURED_AT.index(_RATE)  # where each list of measured rates has that one
_SIZES = (1, 5, 20)  # the gallery sizes to show, besides the largest


def describe_fit(fit: Fit) -> str:
    checks = fit.checks
    sizes = [rates.gallery_size for rates in checks[0].among_peers]
    shown = {i: size for i, size in enumerate(sizes) if size in (*_SIZES, sizes[-1])}
    parts = [
        f"Percent at a nominal {_RATE:.0%}, cross-validated by speaker.",
        _summary(checks, shown),
        "Searches: false leads among peers / false leads in mixed galleries / misses.",
        _searches(checks, shown),
        "Likelihood ratios, and false hits / misses of the other comparisons.",
        _comparisons(checks),
    ]
    if not all(check.fitted for check in checks):
        parts.append("† The engine can't hear disguise, so nothing is promised for these calls.")
    if not fit.calibration.validated:
        parts.append("No condition has 20 calls and a Cllr below 1, so no ratios will be given.")
    return "\n\n".join(parts)


def _summary(checks: Sequence[Check], shown: dict[int, int]) -> str:
    promised = [check for check in checks if check.fitted]
    lists = {printable(c.source): [o for o in promised if o.source == c.source] for c in promised}
    summary = {
        "False leads, worst list": [
            _worst({name: _false_leads(some, index) for name, some in lists.items()})
            for index in shown
        ],
        "False leads, worst condition": [
            _worst({_name(check): _false_leads([check], index) for check in promised})
            for index in shown
        ],
    }
    for name, some in lists.items():
        if natural := [check.all_references for check in some if not check.disguised]:
            title = f"True leads, {name}, undisguised, all references"
            summary[title] = [_true_leads([rates[index] for rates in natural]) for index in shown]
    if imitating := [check for check in checks if check.imitating]:
        counts = [check.imitating for check in imitating]
        leads = np.average([check.imitated_lead for check in imitating], axis=0, weights=counts)
        title = f"The imitated person is the lead, of {sum(counts)} calls"
        summary[title] = [percent_cell(leads[index, _AT]) for index in shown]
    rows = [[title, *cells] for title, cells in summary.items()]
    return markdown_table(["Suspects", *(f"{size:,}" for size in shown.values())], rows)


def _searches(checks: Sequence[Check], shown: dict[int, int]) -> str:
    def cell(peers: Rates, mixed: Rates) -> str:
        return " / ".join([percent_cell(peers.false_lead[_AT]), _errors(mixed, peers)])

    rows = [
        [
            _name(check),
            str(check.among_peers[0].calls),
            *(cell(check.among_peers[index], check.among_strangers[index]) for index in shown),
        ]
        for check in checks
    ]
    return markdown_table(
        ["List", "Calls", *(f"Gallery of {size:,}" for size in shown.values())], rows
    )


def _comparisons(checks: Sequence[Check]) -> str:
    def cell(by_size: Sequence[Rates], size: int) -> str:
        return next((_errors(r, r) for r in by_size if r.gallery_size == size), "-")

    archive = ARCHIVE_SIZES[-1]
    titles = ["List", "Given a ratio", "Cllr", "Cllr_min", f"Archive of {archive}"]
    titles += ["Two recordings", f"Links to {LINK_SIZES[-1]} calls"]
    rows = [
        [
            _name(check),
            percent_cell(check.ratio_share),
            *("-" if cost is None else f"{cost:.2f}" for cost in (check.cllr, check.cllr_min)),
            cell(check.archive, archive),
            *(cell(check.links, size) for size in LINK_SIZES),
        ]
        for check in checks
    ]
    return markdown_table(titles, rows)


def _false_leads(checks: Sequence[Check], index: int) -> float:
    """The false-lead rate among peers or in mixed galleries, whichever is higher."""
    rates = [[r[index].false_lead[_AT] for r in (c.among_peers, c.among_strangers)] for c in checks]
    calls = [check.among_peers[index].calls for check in checks]
    return float(np.average(rates, axis=0, weights=calls).max())


def _worst(rates: dict[str, float]) -> str:
    name = max(rates, key=rates.__getitem__)
    return f"{percent_cell(rates[name])} ({name})"


def _true_leads(groups: Sequence[Rates]) -> str:
    found = [(1 - rates.miss[_AT], rates.calls) for rates in groups if rates.miss]
    if not found:
        return percent_cell(None)
    shares, calls = zip(*found, strict=True)
    return percent_cell(float(np.average(shares, weights=calls)))


def _errors(false: Rates, missed: Rates) -> str:
    miss = missed.miss[_AT] if missed.miss else None
    return f"{percent_cell(false.false_lead[_AT])} / {percent_cell(miss)}"


def _name(check: Check) -> str:
    name = f"{check.source.removesuffix('.csv')} {check.condition}"
    return printable(name) + ("" if check.fitted else " †")

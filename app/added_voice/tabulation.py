"""Before and after as tables, for the window, the command line and the model's card."""

from collections.abc import Sequence

from app.added_voice.record import Addition
from app.outcome.numbers import counted
from app.validation.tabulation import NumberTable, lead_rates, leads_note, with_interval
from models.engines.added_voice import KEY
from models.evaluation.figures import Figures
from models.evaluation.markdown import markdown_table
from models.evaluation.percentages import percent_cell


def summary(addition: Addition) -> str:
    voice = addition.voice
    ge2e, rest, own = voice.weights
    text = (
        f"Fitted on {counted(addition.suspects, 'speaker')} of {addition.source}. For an "
        f"undisguised call, {voice.name} has a weight of {own:.2f}; GE2E keeps {ge2e:.0%} of its "
        f"weight, and Trident's own parts {rest:.0%}. A disguised call is scored as before."
    )
    if earlier := addition.base.settings.get(KEY):
        text += f" It replaces {earlier['voice']['name']}, and “Before” is Trident without either."
    return text


def tables(addition: Addition) -> list[NumberTable]:
    def rate(title: str, name: str, count: str = "probes", note: str = "") -> NumberTable:
        def cells(*each: Figures) -> list[str]:
            return [with_interval(getattr(figures, name)) for figures in each]

        rows = tuple(
            (c.condition, f"{getattr(c.after, count):,}", *cells(c.before, c.after, c.alone))
            for c in addition.changes
            if getattr(c.after, name).value is not None
        )
        header = "Condition", "Probes", "Before", "After", "The added model alone"
        return NumberTable(title, header, rows, note)

    found = [
        rate(
            "Equal error rate",
            "eer",
            note="Percent, cross-validated by speaker, with 95% intervals.",
        ),
        rate("The speaker ranks first", "top1"),
        rate("The imitated person ranks first", "imitated_first", "imitating"),
        _leads(addition),
    ]
    return [table for table in found if table.rows]


def _leads(addition: Addition) -> NumberTable:
    def arrows(before: Sequence[float | None], after: Sequence[float | None]) -> list[str]:
        pairs = zip(map(percent_cell, before), map(percent_cell, after), strict=True)
        return ["-" if old == new == "-" else f"{old} to {new}" for old, new in pairs]

    checks = [(c.leads_before, c.leads_after) for c in addition.changes]
    both = [(before, after) for before, after in checks if before and after]
    rows = tuple((new.condition, *arrows(lead_rates(old), lead_rates(new))) for old, new in both)
    header = "Condition", "False leads", "Misses", "The imitated person leads"
    note = f"{leads_note(both[0][1])} Both calibrations are new: neither is the one now in use."
    return NumberTable("Leads, before and after", header, rows, note)


def card(addition: Addition, caution: str) -> str:
    """It leaves out the notes, which may name the lab's speakers."""
    voice, base = addition.voice, addition.base
    figures = (
        f"### {table.title}\n\n{markdown_table(table.header, table.rows)}\n\n{table.note}".strip()
        for table in tables(addition)
    )
    paragraphs = [
        f"# {addition.model.name}",
        f"SHA-256 of the weights: `{addition.model.sha256}`",
        summary(addition),
        markdown_table(
            ("Made from", "SHA-256"),
            [(base.name, base.sha256), (f"{voice.name} ({voice.family})", voice.sha256)],
        ),
        "The weights hold both models. Each keeps its own licence and its own card, so read the "
        "speaker model's before you pass this folder on.",
        "## Figures",
        *figures,
        "## Limits",
        "- A score is an investigative lead, never an identification.\n"
        "- The figures and thresholds hold for speech like these recordings, and only if neither "
        "model was trained on their speakers." + (f"\n- {caution}" if caution else ""),
    ]
    return "\n\n".join(paragraphs) + "\n"

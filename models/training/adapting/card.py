"""The card of an adapted model."""

from collections.abc import Sequence

from models.evaluation.markdown import markdown_table
from models.model import Model
from models.training.adapting.fitting import Example
from models.training.adapting.measuring import HEADER, Change
from models.training.export.card import base_card


def adapted_card(
    model: Model,
    base: Model,
    converter: str,
    examples: Sequence[Example],
    measured: Sequence[tuple[str, Sequence[Change]]],
    caution: str,
) -> str:
    count = sum(example.seconds > 0 for example in examples)
    minutes = sum(example.seconds for example in examples) / 60
    parts = [
        f"# {model.name}",
        f"SHA-256 of the weights: `{model.sha256}`",
        f"{base.name} (`{base.sha256}`), adapted to the converter {converter} on {count:,} "
        f"conversions of {len({example.speaker for example in examples}):,} speakers, "
        f"{minutes:.0f} minutes in all. Templates are the same as that model's, and so are the "
        "scores of calls in which this converter isn't heard.",
    ]
    for source, changes in measured:
        rows = [row for change in changes for row in change.rows]
        parts += [
            f"## Held-out speakers of {source}",
            markdown_table(HEADER, rows),
            *filter(None, (change.warning for change in changes)),
        ]
    parts += [
        "## Limits",
        "- The brackets are 95% intervals over speakers. The adaptation wasn't fitted on these "
        "speakers, but nothing checks that the base model wasn't trained on them.\n"
        "- This converter's calls are calibrated on those above alone. Any others keep the base "
        "model's calibration.\n"
        "- The gain holds for the converter's settings, targets and line as they were run. "
        "Speech that its vocoder makes from text may be heard as converted, not as synthetic.",
        caution,
        base_card(base),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"

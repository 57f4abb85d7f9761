"""What the disguise detector found, in words. Speech made from text is synthetic, not disguised."""

from collections.abc import Sequence

from app.outcome.numbers import probability_words
from app.records import Recording
from models.analysis import DisguiseSpan
from models.voiceprint import Disguise, Voiceprint

WHO_SPOKE = "Who spoke"
WHOM_IMITATED = "Whom the voice imitates"
IMITATED_NOTE = (
    "These suspects sound most like the disguised voice. That is no lead: someone always comes "
    "first, and a person who was imitated may be a victim."
)
_SCREENED = (
    "The voice was only screened when it was searched; a later hit or link hears it in full."
)


def disguise_word(disguise: Disguise | None) -> str:
    """The word "disguised" or "synthetic". Empty for a natural voice, or without a detector."""
    if disguise is None or not disguise.detected:
        return ""
    return "synthetic" if disguise.synthetic else "disguised"


def disguise_sentence(disguise: Disguise | None) -> str:
    if disguise is None:
        return "This engine can't tell whether a voice is disguised."
    shown = probability_words(disguise.probability)
    if disguise.synthetic:
        return f"The speech appears to be synthetic: made from text (probability {shown})."
    chance = f"probability of disguise {shown}"
    if disguise.screened:
        return f"No disguise was detected ({chance}). {_SCREENED}"
    if not disguise.detected:
        return f"No disguise was detected ({chance})."
    found = f"The voice appears to be disguised ({chance}; family: {disguise.family})."
    return f"{found} {shift_sentence(disguise)}".rstrip()


def shift_sentence(disguise: Disguise | None) -> str:
    """A voice changer's estimated shift. Empty if there is none."""
    if disguise is None or disguise.pitch_shift is None or not disguise_word(disguise):
        return ""
    pitch, formants = disguise.pitch_shift, disguise.formant_shift
    return f"Estimated shift: pitch {pitch:+z.1f} semitones, formants {formants:+z.1f}."


def disguise_spans(recording: Recording) -> tuple[DisguiseSpan, ...]:
    """The spans to draw as disguise. Synthetic speech has none, though the detector marks it."""
    return () if disguise_word(recording.disguise) == "synthetic" else recording.disguise_spans


def synthetic_speech(name: str) -> str:
    """Why a recording that the engine hears as synthetic can't be assessed."""
    return (
        f"The speech in {name} is synthetic: a program made it from text. "
        "Nobody spoke it, so it identifies nobody."
    )


def reference_warning(disguise: Disguise | None) -> str | None:
    """The warning on a new reference that isn't natural speech."""
    if not (word := disguise_word(disguise)):
        return None
    risks = {
        "disguised": "other users of the same converter, or the person whom it imitates",
        "synthetic": "anyone whose voice the program copied",
    }
    return (
        f"{disguise_sentence(disguise)} A reference should hold the suspect's natural voice: this "
        f"one may match {risks[word]}. If you know that it is natural speech, overrule the "
        "detector."
    )


def no_leads_note(references: Sequence[Voiceprint]) -> str:
    """Why a suspect whose references aren't natural speech is never a lead or a hit."""
    words = sorted({disguise_word(each.disguise) for each in references} - {""})
    return (
        f"The suspect's references sound {' or '.join(words)}, so the suspect is ranked but gives "
        "no leads or hits. Add natural speech, or overrule the detector on a clip whose origin you "
        "know."
    )

"""The section on the method and its limits."""

from reportlab.platypus import Flowable

from app.outcome.ratios import RATIO_NOTE
from app.report.contents import Contents
from app.report.pdf.blocks import facts, heading
from app.report.pdf.text import BODY, STRONG, Text
from app.report.sections.tries import UNSEEN
from models.calibration import VERBAL_SCALE
from models.signal.speech import LEAST_SPEECH_S, SHORT_SPEECH_S

_METHOD = (
    "Trident finds the speech in a recording, and a neural network turns it into a voiceprint: a "
    "list of numbers that describes the voice. Each suspect has a template, the mean of the "
    "voiceprints of their references. The caller's voiceprint is compared with every template in "
    "the gallery, and the suspects are ranked by score.",
    "An open-set search allows that the caller may not be enrolled. Its threshold comes from the "
    "scores of impostors: test callers who are known not to be in the gallery. It is set so that "
    "the best score of such a caller passes it at the stated false-lead rate, in a gallery of the "
    "size searched. It also depends on the kind of call, and rises when other suspects score "
    "nearly as high as the first. A closed-set search has no threshold.",
    "Each recording is kept unaltered. Its SHA-256 is a fingerprint of the file's bytes, by which "
    "anyone can check that a copy is the file that was searched. The model's SHA-256 does the "
    "same for the network.",
)

_PROPOSITIONS = (
    (
        "The same speaker",
        "The voice in the recording is that of the person who speaks in the suspect's references, "
        "or in the recording that it was compared with.",
    ),
    (
        "Different speakers",
        "The voice is that of someone else, who is like the calibration's test speakers. They were "
        "not chosen to share this caller's sex, age, language or accent.",
    ),
)

_BOUNDS = (
    "No ratio is more extreme than the validation data supports, and a kind of call that was not "
    "validated gets none."
)

_LIMITS = (
    (
        "A lead is not proof",
        "Different people can sound alike, relatives above all. A lead should be tested against "
        "other evidence, and it is no substitute for a forensic voice comparison.",
    ),
    (
        "A score is not a probability",
        "Neither a score nor a false-lead rate is the chance that a suspect spoke or did not. "
        "Scores of different models cannot be compared.",
    ),
    (
        "A result of “no match” does not clear anyone",
        "An enrolled caller can be missed. A caller who is not enrolled cannot be found.",
    ),
    (
        "Rates come from other recordings",
        "They were measured on a limited number of test speakers, so they are estimates, and a "
        "measured 0% does not mean never. Another language, line, room or state of mind can make "
        "errors more frequent. So can a gallery of people who sound alike.",
    ),
    (
        "Voices can be confused",
        "Each voice that is found is searched apart, but two alike can be taken for one, which "
        "gives a blend of both. The rates were measured on single recordings of one voice each.",
    ),
    (
        "Little speech, weak result",
        f"With under {SHORT_SPEECH_S:g} s of speech a result carries a warning, and with under "
        f"{LEAST_SPEECH_S:g} s there is none. Noise and telephone lines weaken it further.",
    ),
    ("Other searches may not be listed", UNSEEN),
    (
        "References are taken on trust",
        "Trident cannot check that a reference is the voice of the person it was enrolled for, nor "
        "that a recording is unedited. If a reference was cut from the call itself, their score "
        "proves nothing.",
    ),
)

_WITHOUT_DETECTOR = (
    "This model neither detects a disguise nor sees through one. With a voice changer or voice "
    "conversion, the real speaker is usually missed, and the lead may be the person whose voice "
    "was imitated. The error rates hold for undisguised speech only."
)
_WITH_DETECTOR = (
    "This model estimates whether a voice is disguised, and looks for the speaker behind it. It "
    "can miss a disguise or suspect one wrongly, above all with a tool that it was not trained on. "
    "Disguised calls give many more errors. A match that rests on the imitated voice is no lead, "
    "but that check can fail, above all when the disguise is missed. Speech made from text has no "
    "speaker behind it to find."
)


def method_and_limits(contents: Contents) -> list[Flowable]:
    models = {result.model_sha256: result.model_name for result in contents.results}
    disguise = [
        (
            f"Disguise ({name})",
            _WITH_DETECTOR if sha256 in contents.with_detector else _WITHOUT_DETECTOR,
        )
        for sha256, name in models.items()
    ]
    return [
        *(Text(BODY, paragraph) for paragraph in _METHOD),
        *heading("The two propositions"),
        facts(_PROPOSITIONS, label_width=130, label=STRONG),
        *heading("The scale of likelihood ratios"),
        Text(BODY, f"{RATIO_NOTE} {_BOUNDS}"),
        facts(VERBAL_SCALE, label_width=130, label=STRONG),
        *heading("Limits of the method"),
        facts([_LIMITS[0], *disguise, *_LIMITS[1:]], label_width=130, label=STRONG),
    ]

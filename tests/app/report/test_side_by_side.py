import numpy as np
from pypdf import PdfReader

from app.cases.issued_reports import ReportOptions
from app.charts.palette import PAPER
from app.charts.voices import voices_figure
from app.gallery.suspects import find_suspect, list_references
from app.intake.phonetics import voice_profile
from models.voiceprint import Disguise

PICTURED = ReportOptions(draft=True, side_by_side=True)


def references_of_b(workspace):
    listed = list_references(workspace, find_suspect(workspace, "B").id)
    return sorted((each.recording for each in listed), key=lambda each: each.net_speech_s)


def test_a_lead_is_pictured_beside_its_longest_reference(searched, read, target):
    pages = read(searched, options=PICTURED)
    (at,) = [n for n, text in enumerate(pages) if "Side by side" in text]
    assert references_of_b(searched)[-1].name in pages[at]
    assert "no evidence of identity by themselves" in pages[at]
    assert pages[at].count("Median pitch") == pages[at].count("syllables/s") == 2
    assert len(PdfReader(target).pages[at].images) == 2


def test_changed_evidence_is_never_pictured(searched, read):
    for each in references_of_b(searched):
        path = searched.store.evidence.path(each.sha256)
        path.chmod(0o600)
        path.write_bytes(path.read_bytes()[:-100])
    text = " ".join(read(searched, options=PICTURED))
    assert "isn't pictured" in text and "Median pitch" not in text


def test_a_disguised_voice_is_titled_so():
    samples = np.random.default_rng(0).normal(size=16_000).astype(np.float32)
    heard = Disguise(0.9, "changer", 5.0, 5.0), Disguise(0.1, "changer")
    call, reference = (voice_profile(samples, [(0, 1)], None, each) for each in heard)
    titles = [axes.get_title("left") for axes in voices_figure(call, reference, PAPER).axes]
    assert [t.endswith(", seems disguised") for t in titles if t] == [True, False]

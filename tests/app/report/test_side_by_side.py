from pypdf import PdfReader

from app.cases.issued_reports import ReportOptions
from app.gallery.suspects import find_suspect, list_references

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

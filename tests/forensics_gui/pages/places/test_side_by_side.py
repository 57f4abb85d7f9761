from forensics_gui.pages.review.page import ReviewPage
from forensics_gui.results.side_by_side import SideBySide


def test_review_opens_the_pictures_and_they_follow_the_choice(desk):
    page = desk.show(ReviewPage(desk.session))
    page.show_finding(1)
    desk.settle()
    desk.press("Ctrl+B")
    dialog = desk.dialog(SideBySide)
    call, reference = dialog.voices.call, dialog.voices.reference
    assert dialog.chart.image is not None and call.recording.name == "synthetic-a.opus"

    reference.choice.setCurrentIndex(1)
    call.waveform.sought.emit(5.0)
    desk.settle()
    assert dialog.profiles[call]().excerpt == (5, 8)
    assert dialog.profiles[reference]().excerpt[0] in dict(reference.recording.speech_ranges)
    dialog.reject()
    desk.settle()

from io import BytesIO

from pypdf import PdfReader
from PySide6.QtWidgets import QFileDialog, QLineEdit

from app.cases.issued_reports import ReportOptions, list_reports
from app.cases.notes import conclusion_versions
from app.report import write_report
from forensics_gui.pages.report.conclusion import Conclusion
from forensics_gui.pages.report.issued import IssuedReports
from forensics_gui.pages.report.page import ReportPage


def save_as(desk, path):
    dialog = desk.dialog(QFileDialog)
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    dialog.accept()
    desk.settle()


def test_a_typed_conclusion_survives_another_case_and_the_closing_window(desk):
    conclusion = desk.show(Conclusion(desk.session))
    conclusion.editor.insertPlainText("One.\n\nTwo.")
    desk.session.open_case("Other")
    desk.settle()
    assert not conclusion.editor.toPlainText()
    desk.session.open_case("Earlier")
    desk.settle()
    conclusion.editor.appendPlainText("\nThree.")
    desk.threads.close()  # no job will store it

    assert desk.window.close()

    stored = [each.text for each in conclusion_versions(desk.workspace, "Earlier")]
    assert stored == ["One.\n\nTwo.", "One.\n\nTwo.\n\nThree."]


def test_the_preview_issues_nothing_and_an_export_first_stores_the_conclusion(desk, tmp_path):
    page = desk.show(ReportPage(desk.session))
    assert page.preview.page_count == len(PdfReader(BytesIO(page.preview.pdf)).pages)
    assert 0 in page.preview.images and not list_reports(desk.workspace, "Earlier")

    page.conclusion.editor.insertPlainText("Heron spoke twice.")
    page.export()
    desk.settle()
    assert conclusion_versions(desk.workspace, "Earlier")[-1].text == "Heron spoke twice."
    desk.fill()
    save_as(desk, tmp_path / "first.pdf")

    desk.click(page.issued.copy_button)
    save_as(desk, tmp_path / "copy.pdf")
    assert (tmp_path / "copy.pdf").read_bytes() == (tmp_path / "first.pdf").read_bytes()


def test_the_chosen_one_of_the_issued_reports_is_saved_again(desk, tmp_path, monkeypatch):
    monkeypatch.setattr("app.report.render", lambda told, job: f"%PDF {told.written_at}".encode())
    issued = desk.show(IssuedReports(desk.session))
    assert not issued.copy_button.isEnabled()
    write_report(desk.workspace, "Earlier", tmp_path / "first.pdf")
    amended = ReportOptions(amendment="A wrong date")
    write_report(desk.workspace, "Earlier", tmp_path / "second.pdf", options=amended)
    desk.session.refresh_case()
    desk.settle()
    assert "Replaces report 1. A wrong date" in issued.about.text()

    issued.table.select(1)
    desk.click(issued.copy_button)
    save_as(desk, tmp_path / "again.pdf")

    assert (tmp_path / "again.pdf").read_bytes() == (tmp_path / "first.pdf").read_bytes()

from PySide6.QtWidgets import QLineEdit

from forensics_gui.pages.engine.adding import BeforeAndAfter
from tests.remembering import RememberingEngine


def test_a_dropped_speaker_model_is_added_shown_and_then_adopted(
    analyst, small_lab, write_onnx, tmp_path, monkeypatch
):
    chosen, folder = [], tmp_path / "<b>new"
    monkeypatch.setattr("app.added_voice.adding.EngineProcess", RememberingEngine)
    page = analyst.visit("Engine")
    monkeypatch.setattr(page, "_change", chosen.append)
    analyst.drop(write_onnx(tmp_path / "tiny" / "tiny.onnx"))
    form = analyst.form
    model, recordings, output = (each.findChild(QLineEdit) for each in form.fields.values())
    assert model.text() == str(tmp_path / "tiny")
    form.go_button.click()
    assert "Choose the recordings" in form.problem.text()

    recordings.setText(str(small_lab))
    output.setText(str(folder))
    form.go_button.click()
    analyst.settle()
    shown = analyst.dialog(BeforeAndAfter)
    assert str(folder) in shown.banner.headline.text() and not chosen
    assert {"Before", "After"} <= {each.title for each in shown.figures.tables[0].rows.columns}
    shown.adopt_button.click()
    assert chosen == [str(folder)]

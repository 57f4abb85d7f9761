from forensics_gui.widgets.form import Form


def test_a_clip_that_is_set_aside_is_accepted_and_vouched_for(analyst):
    page = analyst.pages.laboratory.suspects.page
    analyst.pages.go(page)
    analyst.settle()
    detail = page.detail
    assert not detail.accept_button.isVisible()
    detail.add_button.click()
    analyst.choose(analyst.calls / "synthetic-b.opus")
    assert "Set aside until you accept them: 1 clip" in analyst.notice
    assert analyst.column(page.table, 1)[0] == "⚠ 2"
    assert analyst.column(detail.table, 4) == ["In use"] * 2 + ["⚠ Set aside"]

    detail.table.selectRow(2)
    detail.accept_button.click()
    analyst.dialog(Form).go_button.click()
    analyst.settle()
    assert analyst.column(page.table, 1)[0] == "3"
    assert analyst.column(detail.table, 4)[-1] == "Accepted"

    detail.table.selectRow(2)
    detail.disguise_button.click()
    form = analyst.dialog(Form)
    form.go_button.click()
    analyst.settle()
    assert "name and a reason" in form.problem.text()
    form.fields["Reason"].setPlainText("Recorded in our studio")
    form.fields["Examiner"].setText("Examiner 7")
    form.go_button.click()
    analyst.settle()
    detail.table.selectRow(2)
    assert "overruled by Examiner 7" in detail.warnings.lines.text()
    assert "Withdraw" in detail.disguise_button.text()

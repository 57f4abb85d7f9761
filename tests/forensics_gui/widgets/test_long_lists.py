from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from forensics_gui.session.finding import Findable
from forensics_gui.widgets.rows import Column
from forensics_gui.widgets.table import Table
from forensics_gui.widgets.text import suggest

NAMES = [f"Voicé {number:06}" for number in range(100_000)]


def test_filtering_and_scrolling_100000_names_formats_only_those_in_sight(qtbot):
    formatted = []
    table = Table("Names", [Column("Name", lambda name: formatted.append(name) or name)], str)
    box = table.filter_box("Filter")
    qtbot.addWidget(table)
    table.fill(Findable(NAMES, NAMES))
    table.scrollToBottom()
    table.grab()

    QTest.keyClick(table, "c")  # typing in the list starts a filter
    QTest.keyClicks(box, "E 09999")
    table.grab()

    assert table.rows.shown == NAMES[-10:]
    assert 10 <= len(formatted) < 1000


def test_a_name_field_offers_a_few_matches_and_first_those_that_start_so(qtbot):
    field = QLineEdit()
    qtbot.addWidget(field)
    suggest(field, [*NAMES, "Ice"])

    QTest.keyClicks(field, "ice")

    offered = field.completer().completionModel()
    assert offered.rowCount() == 50
    assert [offered.index(row, 0).data() for row in range(2)] == ["Ice", NAMES[0]]
    field.completer().popup().hide()

import sqlite3
from contextlib import closing

from app.cases.details import add_note, case_details
from database.store import Store

FIRST, SECOND = "a long enough passphrase", "another, just as long"
EVERYONE = ["Voice A", "Voice B", "Voice C"]


def backed_up(analyst, parent):
    parent.mkdir()
    analyst.pages.back_up()
    analyst.choose(parent)
    assert "8 evidence files are backed up" in analyst.notice
    (backup,) = parent.iterdir()
    return backup


def test_an_encrypted_workspace_asks_for_its_present_passphrase(analyst, start, tmp_path):
    folder = analyst.pages.session.workspace.folder
    analyst.pages.laboratory.custody.page.safekeeping.key_button.click()
    assert analyst.fill(New_passphrase="short", Again="short")
    analyst.fill(New_passphrase=FIRST, Again=FIRST)
    assert b"Voice A" not in (folder / "trident.db").read_bytes()
    assert "encrypted" in analyst.window.status.words.text()
    assert analyst.reopen("synthetic-a.opus").call.waveform.sound is not None

    analyst.pages.laboratory.custody.page.safekeeping.key_button.click()
    analyst.fill(New_passphrase=SECOND, Again=SECOND)

    later = start(folder)
    later.form.reject()
    assert later.window.no_workspace.isVisible()
    later.follow("Unlock")
    assert "passphrase" in later.fill(Passphrase=FIRST) and later.pages is None
    later.fill(Passphrase=SECOND)
    assert (
        later.column(later.pages.laboratory.suspects.page.table, 0) == EVERYONE
        and later.notice == ""
    )

    backup = backed_up(later, tmp_path / "backups")
    later.window.restore()
    later.choose(backup)
    later.fill(Its_passphrase=SECOND)
    assert later.pages.session.workspace.folder == tmp_path / "workspace restored"


def test_a_database_that_is_damaged_while_open_is_restored_in_its_place(analyst, tmp_path):
    folder = analyst.pages.session.workspace.folder
    backup = backed_up(analyst, tmp_path / "backups")
    (folder / "trident.db").write_text("not a database " * 100)
    analyst.look()
    assert "damaged" in analyst.notice

    analyst.follow("Restore")
    analyst.choose(backup)
    assert analyst.fill() == ""

    assert analyst.pages.session.workspace.folder == folder and "restored" in analyst.notice
    assert analyst.column(analyst.pages.laboratory.suspects.page.table, 0) == EVERYONE
    kept = [path for path in tmp_path.glob("*/trident.db") if path.read_bytes()[:3] == b"not"]
    assert len(kept) == 1 and str(kept[0].parent) in analyst.notice


def test_a_damaged_workspace_is_backed_up_only_on_request(analyst, elsewhere, tmp_path):
    elsewhere.store.evidence.discard(analyst.reopen("synthetic-a.opus").shown.recording.sha256)
    (tmp_path / "backups").mkdir()
    analyst.pages.back_up()
    analyst.choose(tmp_path / "backups")
    assert "damaged" in analyst.notice and not list((tmp_path / "backups").iterdir())
    analyst.follow("as it is")
    assert "holds the workspace's damage" in analyst.notice
    assert len(list(tmp_path.glob("backups/*/trident.db"))) == 1


def test_a_newer_workspace_is_left_alone_and_another_is_offered(analyst, start, tmp_path, snapshot):
    newer = Store(tmp_path / "newer").folder
    with closing(sqlite3.connect(newer / "trident.db")) as database, database:
        database.execute("UPDATE trident_format SET version_num = '9999'")
    before = snapshot(newer)

    second = start(newer)
    assert "newer" in second.notice.replace(str(newer), "") and snapshot(newer) == before
    second.follow("Open another")
    second.choose(analyst.pages.session.workspace.folder)
    assert (
        second.column(second.pages.laboratory.suspects.page.table, 0) == EVERYONE
        and second.notice == ""
    )


def test_a_full_disk_keeps_what_was_typed_for_another_try(analyst, elsewhere, monkeypatch):
    add_note(elsewhere, "Earlier", "語" * 1000)  # a second one needs another page
    with elsewhere.store.connection() as database:
        database.execute("VACUUM")
    page, connect = analyst.visit("Details"), sqlite3.connect

    def connect_to_full_disk(*args, **options):
        connection = connect(*args, **options)
        connection.execute("PRAGMA max_page_count = 1")  # no more than it has
        return connection

    page.tabs.setCurrentWidget(page.file)
    analyst.settle()
    page.file.note_button.click()
    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", connect_to_full_disk)
        assert "Free some space" in analyst.fill(Note="語" * 1000)
    assert analyst.fill() == ""
    assert [note.text for note in case_details(elsewhere, "Earlier").notes] == ["語" * 1000] * 2

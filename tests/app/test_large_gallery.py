import re

from sqlalchemy import event

from app.backup import back_up, restore
from app.identify import identify
from app.records import Search
from app.verify import verify
from app.workspace import Workspace
from database import index_file


def ranking(search):
    return [(each.name, each.score) for each in search.candidates]


def test_a_search_scans_no_table_that_grows_with_the_gallery(enrolled, demo):
    identify(enrolled, demo / "calls/synthetic-a.opus")  # loads the index
    scanned = set()

    @event.listens_for(enrolled.store._database.engine, "before_cursor_execute")
    def explain(connection, cursor, statement, values, context, many):
        # The newest row is read from its table's end, which SQLite calls a scan too.
        if not many and statement.startswith("SELECT") and "id DESC" not in statement:
            plan = cursor.connection.execute(f"EXPLAIN QUERY PLAN {statement}", values).fetchall()
            scanned.update(re.findall(r"SCAN (?:TABLE )?([a-z_]+?)(?:_\d+)?\b", str(plan)))

    assert isinstance(identify(enrolled, demo / "calls/synthetic-stranger.opus"), Search)
    of_the_schema = {"sqlite_master", "t", "c", "trident_format"}
    assert scanned - of_the_schema - {"calibrations"} == {"anon"}  # the list of ranked ids


def test_a_backup_leaves_the_index_file_out_and_a_search_makes_it_again(
    enrolled, demo, engine, tmp_path, monkeypatch
):
    monkeypatch.setattr("database.index._WORTH_A_FILE", 3)
    call = demo / "calls/synthetic-a.opus"
    first = ranking(identify(enrolled, call))
    (file,) = index_file.files_in(enrolled.folder)
    assert verify(enrolled).sound
    assert ranking(identify(Workspace(enrolled.folder, engine=engine), call)) == first

    restored = restore(back_up(enrolled, tmp_path / "backup").folder, tmp_path / "restored").folder
    assert index_file.files_in(tmp_path / "backup") == index_file.files_in(restored) == []
    assert ranking(identify(Workspace(restored, engine=engine), call)) == first
    assert [path.read_bytes() for path in index_file.files_in(restored)] == [file.read_bytes()]

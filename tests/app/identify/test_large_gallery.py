import os
import re

import faiss
import pytest
from sqlalchemy import event

from app.audit.verify import verify
from app.backup import back_up, restore
from app.identify import identify
from app.records import Search
from app.workspace import Workspace
from database.files import index_folder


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
    of_the_schema = {"sqlite_master", "t", "c", "trident_format", "sqlite_temp_master"}
    assert scanned - of_the_schema - {"calibrations"} == {"changed"}  # a list of keys


def test_a_disguised_call_searches_the_gallery_once(enrolled, demo, monkeypatch):
    searches, knn = [], faiss.knn
    monkeypatch.setattr(faiss, "knn", lambda *given: searches.append(given) or knn(*given))
    found = identify(enrolled, demo / "calls/synthetic-c-pitch-shifted.opus")
    assert len(searches) == 1
    others = {each.name for each in found.candidates if not each.lead}
    assert found.candidates[0].lead and {each.name for each in found.imitated} == others


@pytest.mark.skipif(os.name != "posix", reason="Windows keeps no connection")
def test_a_further_search_opens_no_connection_and_runs_few_statements(enrolled, demo):
    identify(enrolled, demo / "calls/synthetic-b.opus")  # which checks it for shared audio
    opened, statements, database = [], [], enrolled.store._database.engine
    event.listen(database, "connect", lambda *_: opened.append(1))
    event.listen(database, "before_cursor_execute", lambda *given: statements.append(given[2]))
    assert isinstance(identify(enrolled, demo / "calls/synthetic-b.opus"), Search)
    assert not opened
    assert 20 < len(statements) <= 80  # a third of them keep the finding current


def test_a_backup_leaves_the_index_file_out_and_a_search_makes_it_again(
    enrolled, demo, engine, tmp_path, monkeypatch
):
    monkeypatch.setattr("database.index.gallery_index._WORTH_A_FILE", 3)
    call = demo / "calls/synthetic-a.opus"
    first = ranking(identify(enrolled, call))
    (file,) = index_folder.files_in(enrolled.folder)
    assert verify(enrolled).sound
    assert ranking(identify(Workspace(enrolled.folder, engine=engine), call)) == first

    restored = restore(back_up(enrolled, tmp_path / "backup").folder, tmp_path / "restored").folder
    assert index_folder.files_in(tmp_path / "backup") == index_folder.files_in(restored) == []
    assert ranking(identify(Workspace(restored, engine=engine), call)) == first
    assert [path.read_bytes() for path in index_folder.files_in(restored)] == [file.read_bytes()]

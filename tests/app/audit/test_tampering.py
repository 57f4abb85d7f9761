"""Whatever is changed behind Trident's back, `verify` names it."""

import hashlib
import json
import re
import shutil
from datetime import UTC, date, datetime

import pytest
from sqlalchemy import MetaData, select

from app.audit import chain_head, record_export
from app.audit.verify import verify, verify_folder
from app.cases.details import add_note, describe_case
from app.errors import Cancelled, WorkspaceError
from app.gallery.suspects import find_suspect, remove_suspect
from app.job import Job
from database.queries import settings
from database.sqlite import layout
from database.sqlite.checks import Checks

LOG = ("audit_entries", "audit_seals")
FILLERS = {int: 1, float: 1.0, bool: True, str: "filler", bytes: b"filler"}
FILLERS |= dict.fromkeys((date, datetime), datetime(2031, 1, 1, tzinfo=UTC))


def named(workspace, **options):
    return "\n".join(each.text for each in verify_folder(workspace.folder, **options).damages)


def filler(session, column):
    for key in column.foreign_keys:
        return session.scalar(select(key.column))
    return FILLERS.get(column.type.python_type, {})


@pytest.fixture
def tables(worked):
    """Every table that the database has, today or later, each given a row if it had none."""
    with worked.store.writing() as session:
        found = MetaData()
        found.reflect(session.connection())
        for table in found.sorted_tables:
            if table.name not in LOG and session.execute(select(table)).first() is None:
                row = {column.name: filler(session, column) for column in table.columns}
                session.execute(table.insert().values(row))
    assert verify(worked).damages == ()
    return {table.name: list(table.columns.keys()) for table in found.sorted_tables}


@pytest.fixture
def undo(worked, tables):
    database = worked.folder / "trident.db"
    honest = database.read_bytes()
    return lambda: database.write_bytes(honest)


def edit(table, column):
    """Of the last row, to a value of the same type."""
    value = f'"{column}"'
    changed = (
        f"CASE typeof({value}) WHEN 'null' THEN 999 WHEN 'text' THEN {value} || ' ' "
        f"WHEN 'blob' THEN CAST({value} || 'x' AS BLOB) ELSE {value} + 999 END"
    )
    return f"UPDATE {table} SET {value} = {changed} WHERE rowid = (SELECT max(rowid) FROM {table})"


def smuggle(table, columns):
    """A row that is like the last in nothing, so that no unique constraint refuses it."""
    values = ", ".join("7777" for _ in columns)
    return f"INSERT INTO {table} VALUES ({values})"


def test_a_row_edited_removed_or_added_in_any_table_is_named(worked, tables, tamper, undo):
    ordinary = tables.keys() - {*LOG, "trident_format"}
    assert len(ordinary) > 25
    changes = {
        "was (edited|removed)": lambda table: edit(table, tables[table][-1]),  # removed: its key
        "was removed": lambda table: f"DELETE FROM {table}",
        "has no seal": lambda table: smuggle(table, tables[table]),
    }
    for words, change in changes.items():
        tamper(worked, "PRAGMA ignore_check_constraints = ON", *map(change, ordinary))
        assert {each[1] for each in re.finditer(rf"of (\w+) {words}", named(worked))} == ordinary
        undo()


def test_every_column_of_every_table_is_sealed(worked, tables, tamper, undo):
    checks = Checks(worked.store.reading, lambda: None)
    sealed = checks.tables()
    assert {table.name for table in sealed} == tables.keys() - set(LOG)
    for table in sealed:
        for column in tables[table.name]:
            tamper(worked, "PRAGMA ignore_check_constraints = ON", edit(table.name, column))
            assert list(checks.rows(table)), (table.name, column)
            undo()


def test_any_change_to_the_log_itself_is_named(worked, tables, tamper, undo):
    for table in LOG:
        changes = [edit(table, column) for column in tables[table]]
        changes += [smuggle(table, tables[table]), f"DELETE FROM {table}", f"DROP TABLE {table}"]
        changes += [f"DELETE FROM {table} WHERE id = {id_}" for id_ in (1, 3)]
        changes += [f"DELETE FROM {table} WHERE id = (SELECT max(id) FROM {table})"]
        for change in changes:
            tamper(worked, change)
            assert not verify(worked, evidence=False).sound, change
            undo()


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ("UPDATE audit_entries SET examiner = 'X' WHERE id = 3", "Entry 3 of the log was edited."),
        ("DELETE FROM audit_entries WHERE id IN (2, 3)", "Entries 2 to 3 are missing"),
        ("UPDATE suspects SET name = 'Z' WHERE id = 2", "Row 2 of suspects was edited"),
        ("UPDATE suspects SET name = CAST(x'ff' AS TEXT) WHERE id = 2", "Row 2 of suspects was"),
        ("DELETE FROM cases", "Row 1 of searches refers to a row of cases that isn't there."),
        ("DROP INDEX ix_suspects_name", "definition of the index ix_suspects_name was removed"),
        ("DROP TABLE case_notes", "definition of the table case_notes was removed"),
        ("ALTER TABLE hits ADD COLUMN more", "definition of the table hits was edited"),
        ("CREATE TABLE extra (a)", "definition of the table extra has no seal"),
        ("CREATE TRIGGER t AFTER INSERT ON hits BEGIN SELECT 1; END", "trigger t has no seal"),
        ("DELETE FROM trident_format", "can't be opened"),
        ("DROP TABLE trident_format", "can't be opened"),
        ("UPDATE trident_format SET version_num = '0003'", "can't be opened"),
    ],
)
def test_the_damage_is_named_exactly(worked, tamper, change, expected):
    tamper(worked, change)
    assert expected in named(worked)


def test_a_row_removed_with_its_seal_or_its_seals_key_is_caught(worked, tamper, undo):
    seal = "WHERE table_name = 'case_notes'"
    tamper(worked, "DELETE FROM case_notes", f"DELETE FROM audit_seals {seal}")
    assert "The seals of entry" in named(worked)
    undo()
    blank = f"UPDATE audit_seals SET row_key = NULL, salt = NULL {seal}"
    tamper(worked, "DELETE FROM case_notes", blank)
    assert "on a row of case_notes, was tampered with" in named(worked)


def test_a_row_put_back_as_it_once_was_is_caught(worked, tamper):
    seals = "audit_seals WHERE table_name = 'case_details'"
    [(old, salt)] = tamper(worked, f"SELECT id, hex(salt) FROM {seals}")
    describe_case(worked, "2031-007", number="8")
    tamper(
        worked,
        "UPDATE case_details SET number = '7'",
        "UPDATE audit_seals SET row_key = NULL, salt = NULL WHERE table_name = 'case_details'",
        f"UPDATE audit_seals SET row_key = '1', salt = x'{salt}' WHERE id = {old}",
    )
    assert f"Seal {old}," in named(worked)


def test_an_honest_write_does_not_launder_an_edited_row(worked, tamper):
    tamper(worked, "UPDATE suspects SET enrolled_at = '2001-01-01 00:00:00' WHERE id = 2")
    remove_suspect(worked, find_suspect(worked, "B").id)
    entry = chain_head(worked).number
    expected = f"Row 2 of suspects had been edited outside Trident when entry {entry} wrote it."
    assert named(worked) == expected
    tamper(worked, "UPDATE audit_seals SET flaw = NULL")
    assert named(worked) == f"The seals of entry {entry} of the log were edited or removed."


def test_nor_does_it_launder_an_added_or_a_removed_row(worked, tamper):
    def choose(engine):
        with worked.store.writing() as session:
            settings.choose_engine(session, engine)

    tamper(worked, "INSERT INTO settings VALUES ('engine', 'smuggled')")
    choose("first")
    assert "Row engine of settings had been added" in named(worked)
    tamper(worked, "DELETE FROM settings")
    choose("second")
    assert "Row engine of settings had been removed" in named(worked)


def test_a_log_cut_short_is_caught_and_stays_so(worked, tamper):
    record_export(worked, "CSV", "a" * 64)
    cut = chain_head(worked).number
    tamper(worked, f"DELETE FROM audit_entries WHERE id = {cut}")
    assert named(worked) == f"The log was cut short. Entry {cut} is missing from its end."
    add_note(worked, "2031-007", "Later")
    assert named(worked) == f"Entry {cut} is missing from the log."


def test_a_log_emptied_without_trace_is_caught_and_stays_so(worked, tamper):
    tamper(worked, *(f"DELETE FROM {table}" for table in (*LOG, "sqlite_sequence")))
    assert "The log was emptied." in named(worked)
    add_note(worked, "2031-007", "Later")
    assert "The log was emptied: it doesn't begin" in named(worked)


def test_only_a_printed_head_shows_that_an_older_copy_was_put_back(worked, undo, run):
    older = chain_head(worked)
    add_note(worked, "2031-007", "Inconvenient")
    printed = chain_head(worked).sha256
    for typed in (printed, printed[:16].upper(), f"{printed[:32]}\n{printed[32:]} ", older.sha256):
        assert run("verify", "--head", typed, workspace=worked.folder).exit_code == 0
    undo()
    assert verify(worked).sound
    result = run("verify", "--head", printed, workspace=worked.folder)
    assert result.exit_code == 1
    assert f"No entry of the log has the hash {printed}" in result.stdout
    assert run("verify", "--head", "abc", workspace=worked.folder).exit_code == 2


def test_a_changed_or_missing_evidence_file_is_named(worked, demo, run_json, snapshot):
    call, clip = demo / "calls/synthetic-a.opus", min(demo.glob("references/synthetic-b-*"))
    changed, missing = (
        worked.store.evidence.path(hashlib.sha256(each.read_bytes()).hexdigest())
        for each in (call, clip)
    )
    content = bytearray(changed.read_bytes())
    content[len(content) // 2] ^= 1
    changed.chmod(0o600)
    changed.write_bytes(content)
    missing.unlink()
    before = snapshot(worked.folder)
    status, result = run_json("verify", workspace=worked.folder)
    assert (status, result["sound"], result["files"]) == (1, False, 10)
    assert {each["text"] for each in result["damages"]} == {
        f"The evidence file evidence/{path.name[:2]}/{path.name} ({source.name}) {fault}."
        for path, source, fault in (
            (changed, call, "has changed since it was stored"),
            (missing, clip, "is missing"),
        )
    }
    assert snapshot(worked.folder) == before


def test_a_foreign_file_is_damage_and_a_leftover_is_a_note(worked):
    leftover = worked.store.evidence.path(hashlib.sha256(b"left").hexdigest())
    leftover.parent.mkdir(exist_ok=True)
    leftover.write_bytes(b"left")
    (leftover.parent / ".DS_Store").touch()
    found = verify(worked)
    assert found.sound
    assert [leftover.name in note for note in found.notes] == [True]
    (worked.folder / "evidence/call.wav").touch()
    assert named(worked).startswith("evidence/call.wav lies among the evidence")


@pytest.mark.parametrize(
    "harm",
    [
        lambda content: b"",
        lambda content: b"not a database" * 100,
        lambda content: content[: len(content) // 2],
        lambda content: content[:100] + bytes(4000) + content[4100:],
        lambda content: content[:-40_960] + b"\xff" * 40_960,
    ],
    ids=["emptied", "replaced", "halved", "first page", "last pages"],
)
def test_a_wrecked_database_is_reported_and_left_alone(worked, harm, run, snapshot):
    database = worked.folder / "trident.db"
    database.write_bytes(harm(database.read_bytes()))
    before = snapshot(worked.folder)
    result = run("verify", "--json", workspace=worked.folder)
    assert result.exit_code == 1
    assert "database" in {each["kind"] for each in json.loads(result.stdout)["damages"]}
    assert snapshot(worked.folder) == before


def test_one_changed_byte_in_a_stored_note_is_named(worked):
    database = worked.folder / "trident.db"
    database.write_bytes(database.read_bytes().replace(b"Received sealed", b"Received healed"))
    assert named(worked).startswith("Row 1 of case_notes was edited")


def test_checks_that_take_several_pages_miss_nothing(worked, tamper, monkeypatch):
    whole = verify(worked)
    monkeypatch.setattr("database.sqlite.checks._PAGE", 4)
    assert verify(worked) == whole
    counts = [f"(SELECT count(*) FROM {each.name})" for each in _tables(worked)]
    assert [(whole.rows,)] == tamper(worked, f"SELECT {' + '.join(counts)}")
    tamper(worked, "UPDATE recordings SET size_bytes = 0")
    assert named(worked).count("of recordings was edited") == 10


def _tables(workspace):
    with workspace.store.reading() as session:
        return layout.tables(session.connection())


def test_a_faithful_copy_still_verifies(worked, tamper, tmp_path):
    tamper(worked, "ANALYZE")
    worked.store.compact()
    assert verify_folder(shutil.copytree(worked.folder, tmp_path / "copy")).sound


def test_a_lock_or_a_wrong_folder_is_not_called_damage(worked, tmp_path, monkeypatch):
    with pytest.raises(WorkspaceError, match="There is no workspace"):
        verify_folder(tmp_path / "elsewhere")
    monkeypatch.setattr("database.store._WAIT_S", 0)
    with worked.store.connection() as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(WorkspaceError, match="locked by another program"):
            verify_folder(worked.folder)


def test_verifying_can_be_cancelled(worked):
    job = Job(lambda progress: progress.fraction > 0.5 and job.cancel())
    with pytest.raises(Cancelled):
        verify(worked, job)

"""Whatever is wrong with a bundle, the import names it and leaves nothing behind."""

import copy
import hashlib
import json
import random
import tarfile

import pytest

from app.bundles import container, export_case, import_case
from app.cases import list_comparisons, list_searches
from app.cases.findings import list_findings
from app.cases.hits import list_hits
from app.errors import Cancelled, CaseworkError
from app.gallery.suspects import list_suspects
from app.job import Job
from app.outcome import sentence
from database.queries import transfer
from database.queries.transfer import TABLES


@pytest.fixture
def refused(workspace, tmp_path, snapshot):
    def refused(content, cause, **options):
        (tmp_path / "bad").write_bytes(content)
        before = snapshot(tmp_path)
        with pytest.raises(CaseworkError, match=cause):
            import_case(workspace, tmp_path / "bad", **options)
        assert snapshot(tmp_path) == before

    return refused


@pytest.fixture
def entries(bundle):
    with tarfile.open(bundle) as archive:
        return {each.name: archive.extractfile(each).read() for each in archive}


@pytest.fixture
def rewritten(entries):
    """A bundle whose case.json was edited by someone who also put its hash right."""

    def rewritten(edit):
        case = json.loads(entries["case.json"])
        edit(case)
        files = [(name[9:], len(data), [data]) for name, data in list(entries.items())[2:]]
        return b"".join(container.packed(json.dumps(case).encode(), files, None))

    return rewritten


def tar(entries, **changes):
    """With the last entry's header changed."""
    blocks = []
    for name, data in entries.items():
        entry = tarfile.TarInfo(name)
        entry.size, entry.mode = len(data), 0o600
        for key, value in changes.items() if name == list(entries)[-1] else ():
            setattr(entry, key, value)
        blocks += [entry.tobuf(tarfile.USTAR_FORMAT), data, bytes(-len(data) % 512)]
    return b"".join([*blocks, bytes(1024)])


def opening(entries, **facts):
    facts = json.loads(entries["trident-case-bundle.json"]) | facts
    return entries | {"trident-case-bundle.json": json.dumps(facts).encode().ljust(512)}


def test_it_is_an_ordinary_tar_file(bundle, entries):
    assert tar(entries) == bundle.read_bytes()
    for name, data in list(entries.items())[2:]:
        assert name == f"evidence/{hashlib.sha256(data).hexdigest()}"


def test_the_columns_are_those_of_format_5():
    """If this fails, raise `container.FORMAT` and keep reading the old columns."""
    columns = [column for name in TABLES for column in transfer.columns(name)]
    assert (container.FORMAT, len(columns)) == (5, 238)


def test_format_4_still_imports(rewritten, workspace, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(container, "FORMAT", 4)
        (tmp_path / "older").write_bytes(rewritten(lambda case: None))
    import_case(workspace, tmp_path / "older")
    assert list_findings(workspace, "2031-007")


def test_any_changed_byte_is_caught(bundle, refused):
    content = bundle.read_bytes()
    with tarfile.open(bundle) as archive:
        edges = [(e.offset + 140, e.offset_data, e.offset_data + e.size) for e in archive][:3]
    places = [*sum(edges, ()), len(content) - 1, *random.Random(1).sample(range(len(content)), 8)]
    for place in places:
        changed = bytearray(content)
        changed[place] ^= 1
        refused(changed, "bad is damaged")


def test_an_encrypted_bundle_is_as_strict(sender, tmp_path, refused):
    export_case(sender, "2031-007", tmp_path / "locked", passphrase="long enough")
    content = (tmp_path / "locked").read_bytes()
    for place in (40, 130, 600, len(content) // 2, len(content) - 1):
        changed = bytearray(content)
        changed[place] ^= 1
        refused(changed, "bad is damaged", passphrase="long enough")
    for other in (content[:-1], content[: len(content) // 2], content[:35], content + b"\0"):
        refused(other, "bad is damaged", passphrase="long enough")


def test_a_bundle_of_the_wrong_length_is_refused_before_any_audio_is_read(
    bundle, entries, refused, monkeypatch
):
    monkeypatch.delattr(container.BundleReader, "evidence")
    content = bundle.read_bytes()
    refused(content[:-5000], f"has {len(content) - 5000:,} bytes, and should have {len(content):,}")
    refused(content[:3000], "cut short")
    refused(tar(entries | {"extra": b"more"}), "and should have")


@pytest.mark.parametrize(
    "changes",
    [
        {"name": "../outside"},
        {"name": "evidence/../../outside"},
        {"name": "..\\outside"},
        {"type": tarfile.SYMTYPE, "linkname": "../outside"},
        {"size": 7 * 1024**3},
    ],
)
def test_an_odd_entry_is_refused(entries, refused, changes):
    refused(tar(entries, **changes), "another entry stands where evidence/")


def test_other_files_and_newer_bundles_are_named_as_such(entries, refused, workspace, tmp_path):
    for content in (b"", b"PK\3\4" + bytes(2000)):
        refused(content, "is not a case bundle")
    refused(tar(opening(entries, format=6)), r"newer Trident \(bundle format 6\)")
    with pytest.raises(CaseworkError, match="is a folder"):
        import_case(workspace, tmp_path)
    with pytest.raises(CaseworkError, match="absent can't be read"):
        import_case(workspace, tmp_path / "absent")


def test_limits_hold_for_declared_and_real_sizes(bundle, entries, rewritten, refused, monkeypatch):
    def recordings(count, size):
        def edit(case):
            first = case["rows"]["recordings"][0]
            more = [first | {"sha256": f"{n:064x}", "size_bytes": size} for n in range(count)]
            case["rows"]["recordings"] += more

        return rewritten(edit)

    refused(tar(opening(entries, case_bytes=2**40)), "more results than the limit of 256 MB")
    refused(recordings(1, 5 * 1024**3), "outside the limit of 4 GB")
    refused(recordings(26, 4 * 1024**3), "larger than the limit of 100 GB")
    refused(recordings(20_000, 1), "more recordings than the limit of 20,000")
    refused(rewritten(lambda case: case["rows"].update(hits=[0] * 500_001)), "limit of 500,000")
    monkeypatch.setattr(container, "MOST_BYTES", 1000)
    refused(bundle.read_bytes(), "larger than the limit")


@pytest.mark.parametrize(
    ("table", "change", "cause"),
    [
        ("recordings", {"sha256": "../../outside"}, "isn't named by its hash"),
        ("searches", {"case_id": 99}, "refers to something that it doesn't hold"),
        ("searches", {"outcome": "guilty"}, "results can't be read"),
        ("searches", {"ranking": ""}, "ratios don't fit"),
        ("searches", {"imitated": "AAAAAAAAAAAAAAAA"}, "rankings can't be read"),
        ("searches", {"warnings": [1]}, "results can't be read"),
        ("searches", {"searched_at": "yesterday"}, "searches can't be read"),
        ("searches", {"gallery_size": 2**70}, "out of range"),
        ("comparisons", {"score": float("nan")}, "out of range"),
        ("analyses", {"voiceprint": "AAAA"}, "results can't be read"),
        ("excerpts", {"selection": "channel=0"}, "results can't be read"),
        ("suspects", {"name": "\x1b[2J"}, "control characters"),
        ("suspects", {"name": "\ud800"}, "control characters"),
        ("suspects", {"name": "x" * 1000}, "impossible name"),
    ],
)
def test_malformed_content_is_refused(rewritten, refused, table, change, cause):
    refused(rewritten(lambda case: case["rows"][table][0].update(change)), cause)


def test_a_mask_cannot_carry_what_no_erasure_would_reach(rewritten, refused):
    refused(rewritten(lambda c: c["rows"]["suspects"][-1].update(name="Hidden")), "masked suspect")
    refused(rewritten(lambda c: c["rows"]["templates"][-1].update(vector="AAAA")), "masked suspect")


def test_a_short_file_cannot_unpack_into_a_huge_result(rewritten, refused):
    def edit(case):
        case["rows"]["searches"][0]["grounds"]["ratios"][0][0] = 10**12

    refused(rewritten(edit), "ratios don't fit")
    deep = b"[" * 100_000 + b"]" * 100_000
    refused(b"".join(container.packed(deep, [], None)), "can't be read")


def test_a_bundle_cannot_enrol_anyone(rewritten, enrolled, tmp_path):
    def edit(case):
        for table in ("suspects", "templates", "reference_clips"):
            for row in case["rows"][table]:
                row["removed_in"] = None

    (tmp_path / "eager").write_bytes(rewritten(edit))
    import_case(enrolled, tmp_path / "eager")
    assert [suspect.name for suspect in list_suspects(enrolled)] == ["A", "B", "C"]
    with enrolled.store.reading() as session:
        assert enrolled.index.unranked(session).gallery_size == 3


def test_any_misplaced_value_is_refused_or_leaves_a_readable_case(
    rewritten, entries, workspace, tmp_path
):
    draw, refusals = random.Random(6), 0

    def edit(case):
        parent = draw.choice(draw.choice([rows for rows in case["rows"].values() if rows]))
        key = draw.choice(list(parent))
        while isinstance(parent[key], dict | list) and parent[key] and draw.random() < 0.8:
            parent = parent[key]
            key = draw.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
        parent[key] = copy.copy(draw.choice([None, -1, 0.5, "", "x", [], [[]], {}, True]))

    for attempt in range(40):
        (tmp_path / "edited").write_bytes(rewritten(edit))
        try:
            case = import_case(workspace, tmp_path / "edited", name=f"Case {attempt}").case
        except CaseworkError:
            refusals += 1
        else:
            assert all(map(sentence, list_searches(workspace, case)))
            assert all(map(sentence, list_comparisons(workspace, case)))
            assert list_hits(workspace, case=case)
    assert refusals > 20


def test_a_cancelled_import_leaves_nothing(bundle, workspace, snapshot):
    job = Job(lambda progress: job.cancel() if "file 5" in progress.text else None)
    before = snapshot(workspace.folder)
    with pytest.raises(Cancelled):
        import_case(workspace, bundle, job)
    assert snapshot(workspace.folder) == before

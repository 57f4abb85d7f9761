import shutil
import sqlite3
from contextlib import closing

import pytest

from app.audit.verify import verify
from app.cases.hits import list_hits, review_hit
from app.compare import compare
from app.enrol import enrol
from app.gallery.suspects import find_suspect
from app.identify import SearchOptions, identify
from app.privacy.erasing import erase, plan_erasure
from app.privacy.subjects import suspect_subject
from app.records import Review
from app.workspace import Workspace

NAME = "Zoë Quillfeather"


@pytest.fixture(scope="session")
def casework_folder(tmp_path_factory, enrolled_folder, engine, demo):
    folder = tmp_path_factory.mktemp("casework")
    workspace = Workspace(shutil.copytree(enrolled_folder, folder / "workspace"), engine=engine)
    call = shutil.copy(demo / "calls/synthetic-d.opus", folder / "tap ZOE_QUILLFEATHER 2.opus")
    assert identify(workspace, call, SearchOptions("Cold")).outcome == "no_match"
    clips = [
        shutil.copy(demo / f"references/synthetic-d-{n}.opus", folder / f"interview-{n}.opus")
        for n in (1, 2, 3)
    ]
    enrol(workspace, NAME, clips)
    (hit,) = list_hits(workspace)
    review_hit(workspace, hit.id, Review.CONFIRMED, note="Her lisp is plain")
    assert identify(workspace, call, SearchOptions("Warm")).candidates[0].name == NAME
    compare(workspace, call, find_suspect(workspace, NAME), SearchOptions("Warm"))
    identify(workspace, demo / "calls/synthetic-stranger.opus", SearchOptions("Other"))
    return workspace.folder


@pytest.fixture
def casework(tmp_path, casework_folder, engine):
    """A, B, C and Zoë, the demo's voice d.

    Her call is archived call 1 in Cold, with a reviewed hit, and a lead and a comparison in Warm.
    Archived call 2, in Other, is a stranger.
    """
    return Workspace(shutil.copytree(casework_folder, tmp_path / "casework"), engine=engine)


@pytest.fixture
def zoe(casework):
    return suspect_subject(casework, NAME)


@pytest.fixture
def raw():
    """Every byte of a workspace, and every name of a file in it."""

    def raw(workspace):
        paths = sorted(workspace.folder.rglob("*"))
        return b"\n".join(p.name.encode() + (p.read_bytes() if p.is_file() else b"") for p in paths)

    return raw


@pytest.fixture
def column():
    def column(workspace, query, *values):
        with closing(sqlite3.connect(workspace.folder / "trident.db")) as connection:
            return [row[0] for row in connection.execute(query, values)]

    return column


@pytest.fixture
def traces():
    """The pieces of some blobs that are in raw bytes. A long value is split among pages."""

    def traces(blobs, data):
        pieces = [
            blob[at : at + 48] for blob in blobs for at in range(200, len(blob), len(blob) // 9)
        ]
        pieces = [piece for piece in pieces if len(set(piece)) > 30]  # runs of zeros are nobody's
        assert pieces
        return [piece for piece in pieces if piece in data]

    return traces


@pytest.fixture
def erased():
    """Erases, and checks that the workspace still verifies. Every mention is chosen."""

    def erased(workspace, subject, **options):
        ids = [mention.id for mention in plan_erasure(workspace, subject, **options).mentions]
        plan = erase(workspace, plan_erasure(workspace, subject, **options, mentions=ids))
        assert verify(workspace).damages == ()
        return plan

    return erased

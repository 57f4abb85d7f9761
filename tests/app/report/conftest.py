import shutil
from dataclasses import replace
from datetime import UTC, datetime
from io import BytesIO

import pytest
from pypdf import PdfReader

from app.audit.verify import Verification
from app.cases.details import CaseDetails
from app.identify import SearchOptions, identify
from app.job import Job
from app.records import Case, Outcome
from app.records.findings import Basis, Call, CallDetails, Finding, Person, Role, Status, Strength
from app.report import write_report
from app.report.contents import Contents, NumberedSearch
from app.report.contents.findings import Casework
from app.report.document import render
from app.workspace import Workspace


@pytest.fixture(scope="session")
def lead(tmp_path_factory, enrolled_folder, engine, demo):
    """A real search that names A, for tests to vary."""
    folder = shutil.copytree(enrolled_folder, tmp_path_factory.mktemp("lead") / "workspace")
    return identify(Workspace(folder, engine=engine), demo / "calls" / "synthetic-a.opus")


@pytest.fixture
def with_names(lead):
    def make(names):
        first = lead.candidates[0]
        candidates = [
            replace(first, rank=n + 1, name=name, score=0.3 / n if n else first.score, lead=not n)
            for n, name in enumerate(names)
        ]
        return replace(lead, candidates=tuple(candidates), gallery_size=len(names))

    return make


def call_of(number, search):
    """A call with one voice, whose finding is what this search alone would make it."""
    first = search.candidates[0] if search.outcome is Outcome.LEAD else None
    status = Status.UNATTRIBUTED if search.candidates else Status.CANNOT_ASSESS
    recording = search.recording
    finding = Finding(
        **dict.fromkeys(("time", "channel", "known_as", "caller", "also_like", "hit_id")),
        **dict.fromkeys(("waits", "blind", "disputed", "outdated"), False),
        number=number,
        call=number,
        file=recording.name,
        voice=search.label,
        ranges=recording.speech_ranges,
        status=Status.LEAD if first else status,
        person=first and Person(Role.SUSPECT, first.suspect_id, first.name),
        basis=first and Basis.SEARCH,
        strength=first and Strength(first.score, first.ratio, search.threshold),
        reason=search.reason,
        search_id=search.id,
        searches=(search.id,),
        rate_of_tries=search.threshold.false_lead_rate if search.threshold else 0,
        reviews=(),
        agreed_by=(),
    )
    file = recording.name, recording.sha256, recording.duration_s
    return Call(number, *file, CallDetails(), (finding,), 0)


@pytest.fixture
def lay_out():
    """Lays out searches as a call each. `edit` changes the casework first."""

    def pages(
        *searches, case="Harbour", hears_disguise=False, details=None, annex=False, edit=None
    ):
        now = datetime.now(UTC)
        entries = [NumberedSearch(n, replace(s, id=n), ()) for n, s in enumerate(searches, 1)]
        casework = Casework(tuple(call_of(each.number, each.search) for each in entries))
        with_detector = frozenset(search.model_sha256 for search in searches if hears_disguise)
        details = details or CaseDetails(case, "", "", "", "", now, (), ())
        facts = Case(case, "", now, len(entries)), entries, now, details, Verification(())
        casework = edit(casework) if edit else casework
        contents = Contents(*facts, with_detector=with_detector, casework=casework, annex=annex)
        pdf = render(contents, Job())
        return PdfReader(BytesIO(pdf)).pages

    return pages


@pytest.fixture
def searched(enrolled, demo):
    """B's call, in the case Harbour."""
    options = SearchOptions(case="Harbour", examiner="Examiner 7")
    identify(enrolled, demo / "calls" / "synthetic-b.opus", options)
    return enrolled


@pytest.fixture
def target(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out" / "report.pdf"


@pytest.fixture
def read(target, words):
    """Writes the report on Harbour, and gives the text of each page."""

    def pages(workspace, **arguments):
        write_report(workspace, "Harbour", target, **arguments)
        return [words(page) for page in PdfReader(target).pages]

    return pages


@pytest.fixture
def words():
    """The text of some pages, as one line."""
    return lambda *pages: " ".join(word for page in pages for word in page.extract_text().split())

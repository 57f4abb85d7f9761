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
from app.records import Case
from app.report import write_report
from app.report.contents import Contents, NumberedSearch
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


@pytest.fixture
def lay_out():
    def pages(*searches, case="Harbour", hears_disguise=False, details=None):
        now = datetime.now(UTC)
        entries = [NumberedSearch(n, search, ()) for n, search in enumerate(searches, 1)]
        with_detector = frozenset(search.model_sha256 for search in searches if hears_disguise)
        details = details or CaseDetails(case, "", "", "", "", now, (), ())
        facts = Case(case, "", now, len(entries)), entries, now, details, Verification(())
        contents = Contents(*facts, with_detector=with_detector)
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

import re

import pytest

from app.cli import COMMANDS
from freezing import ROOT
from freezing.folder import copy_manual


@pytest.fixture(scope="module")
def manual(tmp_path_factory):
    """The packaged application's copy, which has no checkout around it."""
    folder = tmp_path_factory.mktemp("manual")
    copy_manual(folder)
    return folder


def links(page):
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
    return [((page.parent / file).resolve() if file else page, anchor) for file, anchor in found]


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_its_heading(manual):
    broken = [
        f"{page.name}: {target.name}#{anchor}"
        for page in manual.rglob("*.md")
        for target, anchor in links(page)
        if not target.is_file() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_readme_lists_every_page():
    assert set(ROOT.glob("docs/*.md")) <= {target for target, _ in links(ROOT / "README.md")}


def test_every_command_is_listed():
    page = (ROOT / "docs" / "command-line.md").read_text("utf-8")
    assert set(re.findall(r"`trident ([a-z]+)", page)) == set(COMMANDS)

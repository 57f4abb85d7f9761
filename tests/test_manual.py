import importlib
import os
import re
import shutil
import subprocess
import sys

import pytest

from app.cli import COMMANDS
from app.demo import build_demo, claim_folder
from app.workspace import Workspace
from freezing import ROOT
from freezing.folder import copy_manual

PYTHON_PAGE = (ROOT / "docs" / "python.md").read_text("utf-8")
EXAMPLES = re.findall(r"```python\n(.*?)```", PYTHON_PAGE, re.DOTALL)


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


def names_in(lines):
    return {(module, name) for module, names in lines for name in re.findall(r"\w+", names)}


def test_the_supported_names_exist_and_the_examples_use_no_others():
    supported = names_in(re.findall(r"^\| `(app\S+)` \|([^|]+)", PYTHON_PAGE, re.MULTILINE))
    imported = names_in(re.findall(r"from (app\S+) import (.+)", "".join(EXAMPLES)))
    assert imported and imported <= supported
    assert [
        (m, name) for m, name in supported if not hasattr(importlib.import_module(m), name)
    ] == []


def test_the_python_examples_print_what_their_comments_say(tmp_path, engine, demo):
    build_demo(Workspace(claim_folder(tmp_path / "demo"), engine=engine))
    shutil.copytree(demo, tmp_path / "resources" / "demo")
    assert EXAMPLES
    for example in EXAMPLES:
        (tmp_path / "example.py").write_text(example, "utf-8")
        run = subprocess.run(
            [sys.executable, "example.py"],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(ROOT)},
            capture_output=True,
            text=True,
        )
        assert run.returncode == 0, run.stderr
        assert run.stdout.splitlines() == re.findall(r"print\(.*\)  # (.+)", example)

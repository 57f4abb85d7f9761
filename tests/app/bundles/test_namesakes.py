"""Two laboratories each have an Alma Lead. Erasing one leaves the other whole."""

import pytest

from app.audit.verify import verify
from app.bundles import import_case
from app.cases import list_searches
from app.cases.details import add_note
from app.enrol import enrol
from app.errors import CaseworkError
from app.gallery.suspects import list_suspects, remove_suspect, rename_suspect
from app.identify import SearchOptions, identify
from app.output.kept_reports import kept_reports
from app.privacy.erasing import erase, plan_erasure
from app.privacy.subjects import list_removed, suspect_subject
from app.report import write_report

NAME, THEIRS = "Alma Lead", "2031-007"


@pytest.fixture
def lab(workspace, bundle, demo):
    """Its own Alma Lead is the demo's voice c, and the imported one is voice a."""
    enrol(workspace, NAME, sorted(demo.glob("references/synthetic-c-*")))
    import_case(workspace, bundle)
    return workspace


@pytest.fixture
def run(run, lab):
    return lambda *arguments, **options: run(*arguments, workspace=lab.folder, **options)


@pytest.fixture
def theirs(lab):
    return next(each for each in list_removed(lab) if each.name == NAME)


@pytest.fixture
def voices(lab, demo):
    """Which of the two still have their references."""

    def voices():
        held = [path.read_bytes() for path in lab.store.evidence.files()]
        clips = {letter: demo / f"references/synthetic-{letter}-1.opus" for letter in "ac"}
        return "".join(letter for letter, clip in clips.items() if clip.read_bytes() in held)

    return voices


def test_a_script_never_takes_the_imported_one_by_name(run, lab, theirs, voices):
    before = list_searches(lab, THEIRS)
    done = run("erase", NAME, "--yes", "--exhibits", "keep")
    assert f"{theirs.id}  stays  {NAME}, imported with the case {THEIRS}" in done.stdout
    again = run("erase", NAME, "--yes", "--exhibits", "keep")
    assert again.exit_code == 1 and f"--id: {theirs.id} is {NAME}, imported" in again.stderr
    assert voices() == "a" and list_searches(lab, THEIRS) == before

    assert "never called" in run("erase", "Dora Hit", "--id", theirs.id, "--yes").stderr
    assert run("erase", NAME, "--id", theirs.id, "--yes").exit_code == 0
    assert voices() == "" and verify(lab).sound


@pytest.mark.parametrize(("answer", "left"), [("n", "a"), ("y", "")])
def test_the_terminal_asks_about_each_namesake(run, voices, answer, left):
    asked = run("erase", NAME, typed=f"{answer}\nn\ny\n")  # the namesake, a mention, for good
    assert (asked.exit_code, voices()) == (0, left)


def test_a_namesake_is_chosen_by_id_and_the_imported_one_can_go_alone(run, lab, theirs, voices):
    assert "no namesake 999" in run("erase", NAME, "--yes", "--namesake", 999).stderr
    both = run("erase", NAME, "--dry-run", "--namesake", theirs.id).stdout
    assert "6 recordings" in both and f"{theirs.id}  goes" in both
    run("erase", NAME, "--id", theirs.id, "--yes")
    assert (voices(), [each.name for each in list_suspects(lab)]) == ("c", [NAME])


@pytest.mark.parametrize("leave", [remove_suspect, lambda lab, id_: rename_suspect(lab, id_, "Al")])
def test_a_name_that_two_have_had_finds_neither(lab, leave):
    own = suspect_subject(lab, NAME)
    leave(lab, own.id)
    with pytest.raises(CaseworkError, match="Say who is meant"):
        suspect_subject(lab, NAME)
    assert suspect_subject(lab, NAME, own.id).id == own.id


def test_the_other_ones_report_stays_and_texts_are_offered(lab, theirs, demo, tmp_path):
    identify(lab, demo / "calls/synthetic-c.opus", SearchOptions("Ours"))
    add_note(lab, "Ours", f"{NAME} denies it")
    for case, voice in (("Ours", "c"), (THEIRS, "a")):
        write_report(lab, case, tmp_path / f"{voice}.pdf")
    identify(lab, demo / "references/synthetic-c-1.opus", SearchOptions("Ours"))
    for subject in (suspect_subject(lab, NAME), theirs):
        plan = plan_erasure(lab, subject)
        assert {" denies it", "."} < {each.after for each in plan.mentions}
        assert any("reference clip" in each.before for each in plan.mentions)

    erase(lab, plan_erasure(lab, suspect_subject(lab, NAME)))

    assert (kept_reports(lab, "Ours"), kept_reports(lab, THEIRS)) == ([], [1])

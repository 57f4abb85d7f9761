"""Findings, from the real engine on the demo's voices. A, B and C are enrolled, and d isn't."""

import shutil
from dataclasses import replace
from datetime import datetime
from functools import partial

import pytest

from app.audit import list_entries
from app.audit.verify import verify
from app.bundles import export_case, import_case
from app.cases import get_search, list_searches
from app.cases.archive import get_archived_call, list_archive
from app.cases.callers import add_link, cut_link, list_links
from app.cases.calls import CallFilter, describe_calls, get_call, list_calls, move_calls
from app.cases.findings import get_finding, list_findings, waiting_findings
from app.cases.hits import list_hits, review_hit
from app.cases.notes import (
    add_call_note,
    conclusion_versions,
    correct_note,
    list_notes,
    write_conclusion,
)
from app.cases.overview import case_overview
from app.cases.people import find_person, limit_suspects, mark_voice, remove_person, rename_person
from app.cases.reviews import ask_second_review, review_finding
from app.enrol import enrol
from app.enrol.people import enrol_findings, enrol_person
from app.errors import CaseworkError
from app.gallery.suspects import (
    find_suspect,
    list_references,
    list_suspects,
    merge_suspects,
    remove_reference,
    remove_suspect,
)
from app.identify import SearchOptions, identify, identify_together, identify_voices
from app.identify.updating import pool_share, update_case
from app.intake import Excerpt
from app.outcome.findings import finding_sentences, headline
from app.privacy.erasing import erase, plan_erasure
from app.privacy.subjects import Subject, SubjectKind
from app.records import Review
from app.records.findings import CallDetails, Role, Status, Verdict
from app.rerun import rerun_search
from app.workspace import Workspace
from database.tables.results import SearchRow
from models.selection import Selection

K = "K-1"
IN_K = SearchOptions(case=K)


@pytest.fixture(scope="module")
def d(demo):
    return sorted(demo.glob("references/synthetic-d-*"))


@pytest.fixture(scope="module")
def ring_folder(tmp_path_factory, enrolled_folder, engine, demo, d):
    folder = shutil.copytree(enrolled_folder, tmp_path_factory.mktemp("ring") / "workspace")
    workspace, calls = Workspace(folder, engine=engine), demo / "calls"
    for call in ("synthetic-a.opus", "synthetic-d.opus", d[0], "synthetic-stranger.opus"):
        identify(workspace, calls / call, IN_K)
    return folder


@pytest.fixture
def ring(ring_folder, tmp_path, engine):
    """Four calls: by A, twice by d, and by a stranger."""
    return Workspace(shutil.copytree(ring_folder, tmp_path / "ring"), engine=engine)


def answers(workspace, case=K):
    return [headline(each) for each in list_findings(workspace, case)]


def test_each_voice_has_one_finding_and_a_repeat_caller_is_pooled(ring, demo):
    expected = ["Lead: A", "Linked: Unknown 1", "Linked: Unknown 1", "Unattributed"]
    assert answers(ring) == expected
    own, pooled = get_finding(ring, K, 2).searches
    assert get_search(ring, pooled).threshold.false_lead_rate == 0.002
    assert get_search(ring, own).threshold.false_lead_rate == 0.01
    assert get_finding(ring, K, 2).rate_of_tries == 0.012
    assert sum(map(pool_share, range(60))) == pytest.approx(1)

    identify(ring, demo / "calls/synthetic-a.opus", IN_K)
    (lead,) = waiting_findings(ring, K)
    assert (answers(ring), lead.number, len(lead.searches)) == (expected, 1, 2)
    assert lead.rate_of_tries == 0.01  # an exact repeat is no new chance
    entries = len(list_entries(ring))
    assert update_case(ring, K) == [] and len(list_entries(ring)) == entries
    assert verify(ring).damages == ()


def test_a_late_suspect_is_found_and_a_hit_shares_its_findings_review(ring, d):
    hits = {hit.call.recording.name: hit for hit in enrol(ring, "D", d[1:]).hits}
    assert answers(ring)[1:3] == ["Lead: D", "Lead: D"]
    review_hit(ring, hits["synthetic-d.opus"].id, Review.CONFIRMED, "E-1", "Same lisp")
    review_finding(ring, K, 3, Verdict.REJECTED, "In custody", "E-1")
    assert answers(ring)[1:3] == ["Confirmed: D", "Rejected: not D"]
    assert get_finding(ring, K, 2).reviews[0].reason == "Same lisp"
    assert {(hit.review, hit.note) for hit in list_hits(ring)} == {
        (Review.CONFIRMED, "Same lisp"),
        (Review.DISMISSED, "In custody"),
    }
    calls = {each.person.name: each.calls for each in case_overview(ring, K).people}
    assert calls == {"A": (1,), "D": (2,), "Unknown 1": (3,)}


def test_calls_that_came_before_any_suspect_get_their_leads(workspace, demo, d):
    identify(workspace, demo / "calls/synthetic-d.opus", IN_K)
    enrol(workspace, "D", d)
    assert answers(workspace) == ["Lead: D"]


def test_a_lead_follows_its_suspects_references_merger_and_removal(ring, demo):
    a = find_suspect(ring, "A")
    remove_reference(ring, list_references(ring, a.id)[0].id)
    fallen = get_finding(ring, K, 1)
    assert (fallen.person, fallen.outdated) == (None, True)
    update_case(ring, K)
    assert answers(ring)[0] == "Lead: A"
    alias = enrol(ring, "Alias", [demo / "references/synthetic-a-1.opus"]).suspect
    merge_suspects(ring, a.id, alias.id)
    update_case(ring, K)
    assert answers(ring)[0] == "Lead: Alias"
    remove_suspect(ring, alias.id)
    assert answers(ring)[0] == "Unattributed"


def test_a_victim_is_known_in_earlier_and_later_calls_and_takes_no_share(ring, d, two_party):
    made = enrol_person(ring, K, "Vera", Role.VICTIM, [d[1]])
    assert made.calls == (2, 3) and len(list_suspects(ring)) == 3
    assert [call.recording.name for call in list_archive(ring)] == ["synthetic-stranger.opus"]
    enrol_person(ring, "K-2", "Vera", Role.VICTIM, [d[1]])
    searches = identify_voices(ring, two_party("b", "d"), SearchOptions(case="K-2")).searches
    assert [each.threshold.false_lead_rate for each in searches] == [0.01, 0.005]
    assert answers(ring, "K-2") == ["Lead: B", "Known: Vera (victim)"]
    (contact,) = case_overview(ring, "K-2").contacts
    assert ([each.name for each in contact.people], contact.calls) == (["B", "Vera"], (1,))

    remove_person(ring, K, made.person)
    assert answers(ring)[1:3] == ["Linked: Unknown 1"] * 2 and len(list_archive(ring)) == 3


def test_marking_a_voice_hides_no_lead(ring):
    mark_voice(ring, K, 2, "Vera", Role.VICTIM)
    mark_voice(ring, K, 1, "Otto", Role.OFFICER)
    assert answers(ring)[:3] == ["Lead: A, or Otto (officer)", *["Known: Vera (victim)"] * 2]
    assert case_overview(ring, K).contacts == ()
    review_finding(ring, K, 1, Verdict.REJECTED, "It is the officer")
    assert answers(ring)[0] == "Known: Otto (officer)"


def test_a_corrected_voice_keeps_its_number_and_loses_its_review(enrolled, two_party):
    call = two_party("a", "b", stereo=False)
    identify(enrolled, Excerpt(call, one_voice=True), IN_K)
    c = find_person(enrolled, K, "C")
    named = review_finding(enrolled, K, 1, Verdict.CONFIRMED, "By ear", person=c)
    assert (headline(named), named.strength) == ("Confirmed: C", None)
    identify_voices(enrolled, call, IN_K)
    assert sorted(answers(enrolled)) == ["Lead: A", "Lead: B"]
    assert get_finding(enrolled, K, 1).reviews[0].lapsed
    identify(enrolled, Excerpt(call, Selection(ranges=((0, 16),)), one_voice=True), IN_K)
    assert len(answers(enrolled)) == 1


@pytest.mark.parametrize("second", [Verdict.CONFIRMED, Verdict.REJECTED])
def test_a_second_examiner_decides_blind(ring, second):
    review_finding(ring, K, 1, Verdict.CONFIRMED, "Clear", "E-1")
    ask_second_review(ring, K, [1], "E-1")
    (hidden,) = waiting_findings(ring, K)
    assert (hidden.status, hidden.reviews, hidden.blind) == (Status.LEAD, (), True)
    assert "onfirmed" not in repr(list_entries(ring))
    with pytest.raises(CaseworkError, match="second examiner"):
        review_finding(ring, K, 1, second, "Again", "e-1")
    done = review_finding(ring, K, 1, second, "Listened", "E-2")
    if second is Verdict.CONFIRMED:
        assert done.status is Status.CONFIRMED and "E-1 and E-2 agree." in finding_sentences(done)
    else:
        assert (done.status, done.disputed, done.waits) == (Status.LEAD, True, True)


def test_a_caller_keeps_their_name_through_cut_and_added_links(ring):
    rename_person(ring, K, find_person(ring, K, "Unknown 1"), "The boss")
    add_link(ring, K, 3, 4, "Same phrase")
    assert answers(ring)[1:] == ["Linked: The boss"] * 3
    cut_link(ring, K, 2, 4)  # which only a chain joins
    assert answers(ring)[1:] == ["Unattributed", *["Linked: The boss"] * 2]
    assert {link.kind for link in list_links(ring, K, 4)} == {"added", "cut"}
    with pytest.raises(CaseworkError, match="can't be linked"):
        add_link(ring, K, 2, 3)


def test_a_pools_lead_lasts_as_long_as_its_link(enrolled, demo, d):
    enrol(enrolled, "D", d[1:])
    identify_together(enrolled, [demo / "calls/synthetic-d.opus", d[0]], IN_K)
    review_finding(enrolled, K, 1, Verdict.CONFIRMED, "Clear")
    assert answers(enrolled) == ["Confirmed: D", "Lead: D"]
    cut_link(enrolled, K, 1, 2)
    assert answers(enrolled) == ["Confirmed: D", "Unattributed"]
    update_case(enrolled, K)
    assert get_finding(enrolled, K, 2).basis == "search"


def test_a_limited_case_searches_and_finds_only_its_suspects(ring, demo, d):
    limit_suspects(ring, K, [find_suspect(ring, "B").id])
    assert answers(ring)[0] == "Unattributed"
    search = identify(ring, demo / "calls/synthetic-b.opus", IN_K)
    assert ([each.name for each in search.candidates], search.gallery_size) == (["B"], 1)
    assert rerun_search(ring, search.id).finding == "same"
    assert enrol(ring, "D", d[1:]).hits == ()
    limit_suspects(ring, K, [])
    update_case(ring, K)
    assert answers(ring) == ["Lead: A", "Lead: D", "Lead: D", "Unattributed", "Lead: B"]


def test_calls_are_filtered_sorted_and_paged(ring):
    east, west = map(datetime.fromisoformat, ["2031-03-04T12:00+05:00", "2031-03-04T09:00-01:00"])
    first = CallDetails(west, "+44 (20) 7946-0000", exhibit="EX-10")
    describe_calls(ring, K, {1: first, 3: CallDetails(east, exhibit="EX-9")})

    def numbers(wanted=None, **options):
        return [call.number for call in list_calls(ring, K, wanted, **options).calls]

    assert get_call(ring, K, 3).details.time.isoformat() == "2031-03-04T12:00:00+05:00"
    assert numbers(order="time") == numbers(order="exhibit") == [3, 1, 2, 4]
    assert numbers(descending=True, offset=1, limit=2) == [3, 2]
    assert numbers(CallFilter(number="2079 460")) == numbers(CallFilter(since=west)) == [1]
    assert numbers(CallFilter(statuses=(Status.LINKED,))) == [2, 3]
    with pytest.raises(CaseworkError, match="no call 9"):
        describe_calls(ring, K, {1: replace(first, exhibit="lost"), 9: first})
    assert get_call(ring, K, 1).details == first


def test_notes_and_the_conclusion_keep_their_versions(ring):
    note = add_call_note(ring, K, 2, "One.\r\n\r\nTwo.", 1.5, "E-1")
    correct_note(ring, K, note.id, "Three.", "E-2")
    (kept,) = list_notes(ring, K)
    assert (kept.at_s, [each.text for each in kept.versions]) == (1.5, ["One.\n\nTwo.", "Three."])
    with pytest.raises(CaseworkError, match="no moment"):
        add_call_note(ring, K, 2, "Late", 9999)
    for text in ("Draft", "Final", "Final"):
        write_conclusion(ring, K, text)
    assert [each.text for each in conclusion_versions(ring, K)] == ["Draft", "Final"]


def test_a_call_leaves_unfiled_with_its_review_and_joins_its_caller(ring, demo, d):
    searched = [identify(ring, call) for call in (demo / "calls/synthetic-b.opus", d[1])]
    review_finding(ring, "Unfiled", 1, Verdict.CONFIRMED, "Clear")
    assert move_calls(ring, [1, 2], K) == [5, 6]
    update_case(ring, K)
    assert answers(ring)[4:] == ["Confirmed: B", "Linked: Unknown 1"]
    assert (answers(ring, "Unfiled"), list_searches(ring, "Unfiled")) == ([], searched)


def test_a_call_moves_between_cases_unless_one_of_the_cases_people_speaks_in_it(ring):
    mark_voice(ring, K, 2, "Vera", Role.VICTIM)
    before = answers(ring)
    with pytest.raises(CaseworkError, match="call 2 is tied to the people"):
        move_calls(ring, [1, 2], "Other", source=K)
    assert move_calls(ring, [1], "Other", source=K) == [1]
    assert (answers(ring, "Other"), answers(ring)) == (before[:1], before[1:])


def test_erasure_takes_a_suspects_reasons_and_a_cases_people(ring, d, snapshot):
    enrol_person(ring, K, "Veronika", Role.VICTIM, [d[1]])
    review_finding(ring, K, 1, Verdict.CONFIRMED, "Limping vowels")
    describe_calls(ring, K, {2: CallDetails(from_number="0790123456")})
    erase(ring, plan_erasure(ring, Subject(SubjectKind.SUSPECT, find_suspect(ring, "A").id, "A")))
    assert answers(ring)[0] == "Unattributed"
    erase(ring, plan_erasure(ring, Subject(SubjectKind.CASE, 1, K)))
    stored = b"".join(snapshot(ring.folder).values())
    secrets = (b"Veronika", b"Limping", b"0790123456", b"synthetic-d")
    assert [each for each in secrets if each in stored] == []
    assert verify(ring).damages == ()


def test_an_imported_case_has_findings_and_no_victim_in_its_archive(ring, workspace, tmp_path):
    mark_voice(ring, K, 2, "Vera", Role.VICTIM)
    export_case(ring, K, tmp_path / "k.tridentcase", plain=True)
    import_case(workspace, tmp_path / "k.tridentcase")
    assert answers(workspace)[0] == "Lead: A" and len(list_archive(workspace)) == 1


def test_the_commands(ring, run, run_json, d):
    at = {"workspace": ring.folder}
    status, made = run_json("enroll", "Vera", d[1], "--role", "victim", "--case", K, **at)
    assert (status, made["calls"]) == (0, [2, 3])
    for wrong in (["--confirm", 1], ["--note", "Stray"]):
        result = run("findings", K, *wrong, **at)
        assert result.exit_code == 2 and "--note" in result.stderr
    assert "Confirmed: A" in run("findings", K, "--confirm", 1, "--note", "Clear", **at).stdout
    run(
        "findings", K, "--confirm", 4, "--person", "Wim", "--role", "witness", "--note", "Met", **at
    )
    _, *lines = run_json("findings", K, **at)
    assert [(each["call"], each["person"], each["role"], each["status"]) for each in lines] == [
        (1, "A", "suspect", "confirmed"),
        (2, "Vera", "victim", "known"),
        (3, "Vera", "victim", "known"),
        (4, "Wim", "witness", "known"),
    ]
    _, call = run_json("calls", K, 2, "--time", "2031-03-04T17:05+01:00", "--note", "Noisy", **at)
    assert (call["time"], len(call["notes"])) == ("2031-03-04T17:05:00+01:00", 1)
    assert "A rang Vera" in run("case", K, "--conclusion", "A rang Vera", **at).stdout
    assert "Confirmed finding 1; suspect A" in run("log", **at).stdout


def test_a_hits_decision_is_hidden_in_the_log_during_a_blind_review(ring, d):
    hit = next(h for h in enrol(ring, "D", d[1:]).hits if "d.opus" in h.call.recording.name)
    review_hit(ring, hit.id, Review.CONFIRMED, "E-1")
    ask_second_review(ring, K, [2])
    assert "onfirmed" not in repr(list_entries(ring))
    review_finding(ring, K, 2, Verdict.REJECTED, "Too deep", "E-2")
    assert [e.details["what"] for e in list_entries(ring) if e.action == "review"] == ["confirmed"]


def test_a_confirmation_stands_when_its_examiner_rules_out_somebody_else(ring):
    review_finding(ring, K, 1, Verdict.CONFIRMED, "His lisp", "E-1")
    other = find_person(ring, K, "B")
    finding = review_finding(ring, K, 1, Verdict.REJECTED, "Too deep", "E-1", other)
    assert (headline(finding), finding.agreed_by) == ("Confirmed: A", ("E-1",))


def test_a_confirmed_victim_is_no_lead_until_a_later_one_comes(ring, d):
    for number, name in ((1, "Anna"), (2, "Vera")):
        person = mark_voice(ring, K, number, name, Role.VICTIM)
        review_finding(ring, K, number, Verdict.CONFIRMED, "Met", "", person.known_as)
    first = get_finding(ring, K, 1)
    assert (headline(first), first.also_like.name) == ("Known: Anna (victim)", "A")
    with pytest.raises(CaseworkError, match="Vera, who is no suspect"):
        enrol_findings(ring, K, "D", [3])
    with pytest.raises(CaseworkError, match="left the archive"):
        get_archived_call(ring, 1)
    assert enrol(ring, "D", d[1:]).hits == ()
    assert answers(ring)[1] == "Lead: D, or Vera (victim)"


def test_a_second_lead_is_shown_and_every_late_enrolment_counts_as_a_look(enrolled, demo, d):
    identify(enrolled, demo / "calls/synthetic-d.opus", IN_K)
    enrol(enrolled, "Other", [demo / "calls/synthetic-stranger.opus"])
    enrol(enrolled, "D", d[:1])
    lead = get_finding(enrolled, K, 1)
    assert (lead.basis, lead.rate_of_tries) == ("hit", 0.03)  # its search, and two enrolments
    enrol(enrolled, "Twin", d[1:])
    lead = get_finding(enrolled, K, 1)
    first, second = lead.person, lead.second_lead
    assert {first.name, second.name} == {"D", "Twin"}
    assert headline(lead) == f"Lead: {first.name}, or {second.name}"
    overview = case_overview(enrolled, K)
    assert [each.unreviewed for each in overview.people] == [(1,), (1,)] and not overview.contacts
    settled = review_finding(enrolled, K, 1, Verdict.CONFIRMED, "His lisp", person=second)
    assert (settled.speakers, settled.also_like, settled.waits) == ((second,), first, False)
    assert [each.person for each in case_overview(enrolled, K).people] == [second]


def test_a_late_suspect_who_ranks_second_joins_a_lead_that_was_never_archived(enrolled, demo, d):
    enrol(enrolled, "D", d[1:])
    identify(enrolled, demo / "calls/synthetic-d.opus", IN_K)
    assert enrol(enrolled, "Twin", d[:1]).hits == ()
    assert answers(enrolled) == ["Lead: D, or Twin"]
    update_case(enrolled, K)
    assert len(get_finding(enrolled, K, 1).searches) == 2


def test_a_victim_stays_known_while_the_engine_has_no_calibration(ring, d, monkeypatch):
    enrol_person(ring, K, "Vera", Role.VICTIM, [d[1]])
    monkeypatch.setattr("app.cases.recognition.calibration_in_use", lambda *_: None)
    update_case(ring, K)
    assert answers(ring)[1:3] == ["Known: Vera (victim)"] * 2


def test_a_victims_replaced_voice_leaves_the_archive_with_her(enrolled, demo):
    call = demo / "calls/synthetic-d.opus"
    for part in ((0, 4), (4, 8), (0, 8)):
        identify(enrolled, Excerpt(call, Selection(ranges=(part,)), one_voice=True), IN_K)
    (voice,) = list_findings(enrolled, K)
    assert len(list_archive(enrolled)) == 3
    mark_voice(enrolled, K, voice.number, "Vera", Role.VICTIM)
    assert list_archive(enrolled) == []


def test_an_added_link_lapses_with_the_speech_that_was_heard(ring, demo):
    add_link(ring, K, 3, 4)
    call = demo / "calls/synthetic-stranger.opus"
    identify(ring, call, IN_K)
    assert answers(ring)[3] == "Linked: Unknown 1"
    identify(ring, Excerpt(call, Selection(ranges=((0, 4),)), one_voice=True), IN_K)
    assert answers(ring)[1:] == ["Linked: Unknown 1", "Linked: Unknown 1", "Unattributed"]
    assert [link.kind for link in list_links(ring, K, 4) if link.score is None] == ["lapsed"]


def test_pooled_calls_move_together_so_that_both_cases_can_be_handed_over(ring, run, tmp_path):
    move = partial(run, "calls", K, 2, "--move-to", "K-2", workspace=ring.folder)
    assert "pooled it with call 3" in move().stderr
    assert move("--with", 3).exit_code == 0
    assert answers(ring, "K-2") == ["Linked: Unknown 1"] * 2
    for case in (K, "K-2"):
        export_case(ring, case, tmp_path / f"{case}.tridentcase", plain=True)


def test_a_case_lists_and_counts_only_the_searches_that_were_asked_for(ring, run_json):
    listed = partial(run_json, "cases", workspace=ring.folder)
    assert listed()[1]["searches"] == len(listed(K)[1:]) == 4
    assert len(listed(K, "--all")[1:]) == 5


@pytest.mark.parametrize("command", ["remove", "erase"])
def test_the_calls_of_a_suspect_who_is_gone_are_linked(ring, run, d, command):
    enrol(ring, "D", d[2:])
    identify(ring, d[1], IN_K)
    assert answers(ring)[4] == "Lead: D"
    assert run(command, "D", "--yes", workspace=ring.folder).exit_code == 0
    assert answers(ring)[4] == "Linked: Unknown 1"


def test_a_victim_who_is_marked_after_a_hit_is_searched_instead(ring, d):
    assert len(enrol(ring, "D", d[2:]).hits) == 2
    enrol_person(ring, K, "Vera", Role.VICTIM, [d[1]])
    finding = get_finding(ring, K, 2)
    assert (headline(finding), finding.basis) == ("Lead: D, or Vera (victim)", "search")
    assert (list_hits(ring), case_overview(ring, K).pending) == ([], 0)


def test_confirming_a_suspect_takes_the_victim_out_of_that_call(ring, d):
    mark_voice(ring, K, 3, "Vera", Role.VICTIM)
    suspect = find_person(ring, K, "B")
    assert answers(ring)[1] == "Known: Vera (victim)"
    confirmed = review_finding(ring, K, 2, Verdict.CONFIRMED, "His lisp", person=suspect)
    assert (headline(confirmed), confirmed.speakers) == ("Confirmed: B", (suspect,))
    calls = {each.person.name: each.calls for each in case_overview(ring, K).people}
    assert calls == {"A": (1,), "B": (2,), "Vera": (3,)}
    with pytest.raises(CaseworkError, match="a reference of Vera"):
        review_finding(ring, K, 3, Verdict.CONFIRMED, "His lisp", person=suspect)
    review_finding(ring, K, 2, Verdict.WITHDRAWN, "Unsure", person=suspect)
    assert answers(ring)[1] == "Known: Vera (victim)"


def test_the_pools_of_a_caller_who_turns_out_to_be_a_victim_are_no_tries(ring):
    vera = mark_voice(ring, K, 3, "Vera", Role.VICTIM).person
    known = get_finding(ring, K, 2)
    assert (len(known.searches), known.tries, known.rate_of_tries) == (2, 1, 0.01)
    remove_person(ring, K, vera)
    unknown = get_finding(ring, K, 2)
    assert (unknown.tries, unknown.rate_of_tries) == (2, 0.012)


def test_findings_stay_pending_until_an_enrolment_has_been_followed_up(ring, d, monkeypatch):
    with monkeypatch.context() as killed:
        killed.setattr("app.enrol.after_new_references", lambda *_: [])
        enrol(ring, "D", d[1:])
    enrol(ring, "E", [d[0].with_name("synthetic-c-1.opus")])  # whose follow-up isn't D's
    assert case_overview(ring, K).pending == 4 and get_finding(ring, K, 1).outdated
    update_case(ring, K)
    assert case_overview(ring, K).pending == 0 and not get_finding(ring, K, 1).outdated
    assert verify(ring).damages == ()


def test_a_lead_that_a_new_engine_drops_is_told_until_it_is_reviewed(ring, demo):
    with ring.store.writing() as session:  # as if an earlier engine had given the stranger a lead
        old = session.get_one(SearchRow, get_finding(ring, K, 4).search_id)
        old.model_sha256, old.outcome, old.decision = "0" * 64, "lead", old.decision | {"leads": 1}
    name = identify(ring, demo / "calls/synthetic-stranger.opus", IN_K).candidates[0].name
    fallen = get_finding(ring, K, 4)
    assert headline(fallen) == "Unattributed (was a lead)"
    said = f"It was a lead to {name} under an earlier engine, and no longer is."
    assert said in finding_sentences(fallen)
    reviewed = review_finding(ring, K, 4, Verdict.REJECTED, "Too deep", person=fallen.former_lead)
    assert reviewed.former_lead is None

import random
from collections import defaultdict
from datetime import UTC, datetime, timedelta, timezone
from itertools import combinations

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from app.charts.case import draw_graph, draw_matrix, draw_timeline
from app.records.findings import Call, CallDetails, Contact, Overview, Person, PersonCalls, Role

PICTURES = [draw_matrix, draw_graph, draw_timeline]
NOON = datetime(2025, 3, 3, 12)
NAMES = [
    r"$\nosuch$ <b>",
    "王小明",
    "محمد الأحمد",
    "Suspect with a very long name indeed, number 17",
]


def case_of(people, times):
    """`people` are (role, name, calls, those of them that are leads)."""
    found = [
        PersonCalls(Person(role, id_, name), tuple(calls), tuple(leads))
        for id_, (role, name, calls, leads) in enumerate(people)
    ]
    contacts = [
        Contact((one.person, other.person), tuple(shared))
        for one, other in combinations(found, 2)
        if (shared := sorted(set(one.calls) & set(other.calls)))
    ]
    calls = [Call(n, "", "", 9, CallDetails(time), (), 0) for n, time in enumerate(times, 1)]
    return Overview(
        "Case", "", len(calls), {}, tuple(found), tuple(contacts), 0, 0, (), None
    ), calls


def random_case(call_count, people_count):
    chance, calls = random.Random(0), defaultdict(list)
    for number in range(1, call_count + 1):
        calls[number % (people_count // 2)].append(number)
        calls[chance.randrange(people_count // 2, people_count)].append(number)
    people = []
    for at, own in sorted(calls.items()):
        role = list(Role)[max(0, 1 + (at - people_count // 2) * 8 // people_count)]
        leads = [call for call in own if role is Role.SUSPECT and chance.random() < 0.4]
        people.append((role, NAMES[at] if at < len(NAMES) else f"Person {at}", own, leads))
    hours = sorted(chance.uniform(0, 9 * call_count) for _ in range(call_count))
    return case_of(people, [NOON + timedelta(hours=each) for each in hours])


def small_case(times=(NOON, NOON + timedelta(hours=1), NOON + timedelta(hours=4))):
    people = [
        (Role.SUSPECT, "Ann", [1, 2], [2]),
        (Role.VICTIM, "Vic", [1, 3], []),
        (Role.UNKNOWN, "Unknown 1", [2, 3], []),
    ]
    return case_of(people, times)


def drawn(draw, case, size=(6.7, 4.5), trim=False):
    figure = Figure(size)
    draw(figure, *case, trim=trim)
    return figure


def words(figure):
    return " ".join(text.get_text() for text in figure.axes[0].texts)


def lines(figure):
    return {line.get_label(): line for line in figure.axes[0].lines}


def test_each_mark_lies_in_its_persons_row_and_its_calls_column():
    figure = drawn(draw_matrix, small_case())
    texts = figure.axes[0].texts
    rows = {t.get_position()[1]: t.get_text() for t in texts if t.get_position()[0] < 10}
    columns = {t.get_position()[0]: t.get_text() for t in texts if t.get_ha() == "center"}
    marks = {name: line for name, line in lines(figure).items() if not name.startswith("_")}
    assert {k: [(rows[y], columns[x]) for x, y in v.get_xydata()] for k, v in marks.items()} == {
        "Confirmed": [("Ann", "1")],
        "Unreviewed lead": [("Ann", "2")],
        "Known voice": [("Vic", "1"), ("Vic", "3")],
        "Linked by voice": [("Unknown 1", "2"), ("Unknown 1", "3")],
    }
    assert len({line.get_marker() for line in marks.values()}) == 4
    assert "Ann suspect Vic victim" in words(figure)


def test_a_contact_that_rests_on_a_lead_is_dashed():
    ties = lines(drawn(draw_graph, small_case()))
    assert (ties["1"].get_linestyle(), ties["1 lead"].get_linestyle()) == ("-", "--")


def test_leads_are_not_counted_with_a_contacts_confirmed_calls():
    people = [(Role.SUSPECT, "Ann", [1, 2, 3], [2, 3]), (Role.VICTIM, "Vic", [1, 2, 3], [])]
    assert "1 + 2 leads" in words(drawn(draw_graph, case_of(people, [None] * 3)))


def test_times_with_different_offsets_share_one_clock():
    east = timezone(timedelta(hours=2))
    figure = drawn(draw_timeline, small_case([NOON.replace(tzinfo=east), NOON, None]))
    assert lines(figure)["Confirmed"].get_xdata() < lines(figure)["Unreviewed lead"].get_xdata()
    assert "10:00" in words(figure)
    assert "UTC is assumed for 1 call" in words(figure)
    assert "Left out: 1 call without a time." in words(figure)
    local = words(drawn(draw_timeline, small_case([NOON.replace(tzinfo=east)] * 3)))
    assert "12:00" in local
    assert "Times are UTC+02:00." in local


def test_the_timeline_takes_any_year_or_none():
    times = [datetime.min, NOON.replace(tzinfo=UTC), datetime.max]
    assert "0001-01-01" in words(drawn(draw_timeline, small_case(times)))
    assert words(drawn(draw_timeline, small_case([None] * 3))) == "No call has a time."


@pytest.mark.parametrize("draw", PICTURES)
def test_an_empty_case_gets_a_sentence(draw):
    figure = drawn(draw, case_of([], []), trim=True)
    assert len(figure.axes[0].texts) == 1
    assert figure.get_figheight() < 1


@pytest.mark.filterwarnings("error")  # matplotlib warns of a missing glyph
@pytest.mark.parametrize("draw", PICTURES)
@pytest.mark.parametrize(("calls", "people"), [(20, 15), (1000, 100)])
def test_no_text_meets_another_or_leaves_the_picture(draw, calls, people):
    figure = drawn(draw, random_case(calls, people))
    renderer = FigureCanvasAgg(figure).get_renderer()
    boxes = [text.get_window_extent(renderer).padded(-1.5) for text in figure.axes[0].texts]
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    assert "suspect" in words(figure)
    if calls == 20:
        assert all(name in words(figure) for name in NAMES[:3])
    assert ("Left out" in words(figure)) == (calls == 1000)


def test_the_timeline_numbers_calls_that_are_minutes_apart():
    times = [NOON, NOON + timedelta(minutes=1), NOON + timedelta(days=30)]
    texts = drawn(draw_timeline, small_case(times)).axes[0].texts
    places = {text.get_text(): text.get_position()[0] for text in texts}
    assert places["1"] + 4 < places["2"] < places["3"]

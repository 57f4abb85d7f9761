"""Linking archived calls across all cases. `linking` does it within one, and stores the links."""

from collections.abc import Sequence
from itertools import product

from app.cases.archive import callers, embed_archive, holding_shared_audio, recording_of
from app.cases.screened import look_again
from app.cases.unshared import unshared_links
from app.errors import CaseworkError
from app.job import Job
from app.outcome.false_leads import check_false_lead_rate
from app.records import ArchivedCall, CallLink, LinkedCalls, Linking
from app.records.rows import to_archived_call
from app.shared_audio.finder import SharedAudioFinder
from app.workspace import Workspace
from app.workspace.calibrations import calibration_in_use
from database.queries import archive, findings
from models import calibration
from models.calibration.calibration import LINKS
from models.calibration.conditions import Condition
from models.calibration.screening import near_each_other
from models.voiceprint import ADAPTED

CONVERTER_WARNING = (
    "A shared converter can look like a shared speaker: different people who use one voice "
    "changer or one target voice sound alike. So can callers on one line. A converted call may "
    "also be linked with the person whom it imitates. A link is a reason to listen, not an "
    "identification."
)


def link_calls(
    workspace: Workspace, false_link_rate: float = 0.01, job: Job | None = None
) -> Linking:
    """Compare every archived call with every other. Nothing is stored but new voiceprints."""
    job = job or Job()
    check_false_lead_rate(false_link_rate)
    with workspace.store.reading() as session:
        in_use = calibration_in_use(workspace, session)
    if in_use is None:
        raise CaseworkError(
            f"{workspace.model.name} isn't calibrated, so it has no threshold to link calls by. "
            "Validate it and adopt the calibration first."
        )
    left_out = embed_archive(workspace, job.part(0, 2))
    finder = SharedAudioFinder(workspace, job.part(1, 2))
    left_out += finder.run(lambda: _look_again(finder, in_use.calibration, false_link_rate))
    finder.job.report("Comparing the archived calls")
    with workspace.store.reading() as session:
        unknown, enrolled_as = callers(session, workspace.model), archive.enrolled_as(session)
        entries = {row.id: to_archived_call(row, enrolled_as) for row in archive.entries(session)}
        holding, cuts = holding_shared_audio(session), findings.cut_entries(session)
    ids = [each.entry_ids[0] for each in unknown]
    calls = [[entries[entry] for entry in each.entry_ids] for each in unknown]
    links, shared = unshared_links(
        finder,
        ids,
        [(entries[each.entry_ids[0]].recording, each.voiceprint) for each in unknown],
        lambda voiceprints: calibration.link_calls(
            in_use.calibration, voiceprints, false_link_rate
        ),
        holding,
    )
    links = [
        link
        for link in links
        if cuts.isdisjoint(
            map(frozenset, product(unknown[link.first].entry_ids, unknown[link.second].entry_ids))
        )
    ]
    job.check()
    # Links weren't measured among the calls of a converter that the model was adapted to.
    adapted = any(Condition.of(each.voiceprint).state == ADAPTED for each in unknown)
    measured = None if adapted else in_use.calibration.rates(LINKS, "", max(len(calls) - 1, 1))
    false_links, misses = measured.at(false_link_rate) if measured else (None, None)
    return Linking(
        groups=_groups(calls, links) if links else (),
        compared=len(calls),
        false_link_rate=false_link_rate,
        warnings=(CONVERTER_WARNING, *filter(None, [workspace.engine_notice]), *left_out, *shared),
        measured_among=measured.gallery_size if measured else None,
        measured_false_link_rate=false_links,
        miss_rate=misses,
    )


def _look_again(finder: SharedAudioFinder, by: calibration.Calibration, rate: float) -> list[str]:
    with finder.workspace.store.reading() as session:
        unknown = callers(session, finder.workspace.model)
        near = near_each_other(by, [each.voiceprint for each in unknown], rate)
        return look_again(finder, (recording_of(session, unknown[call]) for call in near))


def _groups(
    calls: Sequence[Sequence[ArchivedCall]], links: Sequence[calibration.Link]
) -> tuple[LinkedCalls, ...]:
    """`calls` holds each recording's entries, one for each case that archived it."""
    from scipy.sparse import coo_array, csgraph  # slow to import, and the window's start waits

    ends = [link.first for link in links], [link.second for link in links]
    graph = coo_array(([1] * len(links), ends), shape=(len(calls), len(calls)))
    _, labels = csgraph.connected_components(graph, directed=False)
    joined: dict[int, list[CallLink]] = {}
    for link in links:
        pair = calls[link.first][0], calls[link.second][0]
        record = CallLink(*pair, link.score, link.threshold, link.extrapolated, link.disguised)
        joined.setdefault(labels[link.first], []).append(record)
    groups = [
        LinkedCalls(
            calls=tuple(call for at in (labels == label).nonzero()[0] for call in calls[at]),
            links=tuple(its_links),
        )
        for label, its_links in joined.items()
    ]
    return tuple(sorted(groups, key=lambda group: -len(group.calls)))

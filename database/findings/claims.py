"""Which suspects the searches and hits of a voice point to today, and at what rate of error."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from database.findings import speech
from database.findings.evidence import Evidence, Try
from database.findings.standing import Standing
from database.findings.verdicts import dismissed_by_engine
from database.tables.findings import Basis, FindingRow

REAL_SUPPORT = 10  # the likelihood ratio from which support is moderate


@dataclass(frozen=True)
class Claim:
    suspect_id: int
    lead: bool  # or else only worth listening to
    basis: Basis
    strength: dict[str, Any]
    search_id: int
    made_at: datetime
    revision: int
    hit_id: int | None = None


def strength_of(score: float, ratio: Any, threshold: dict[str, Any]) -> dict[str, Any]:
    """As it is stored. The ratio and the threshold are dictionaries of their fields."""
    return {"score": score, "ratio": ratio, "threshold": threshold}


def deciding_try(finding: FindingRow, evidence: Evidence) -> Try | None:
    """The last search of this voice alone. One that could give no lead replaces none that could."""
    own = [t for t in evidence.tries if not t.pooled and speech.same(t.speech, finding.speech)]
    return max(
        own, key=lambda t: (not t.closed_set and t.gallery_size > 0, t.search_id), default=None
    )


def standing_pools(finding: FindingRow, evidence: Evidence, caller: set[int]) -> list[Try]:
    """The last model's pools whose voices are all still this caller's, newest first."""
    pools = [
        each
        for each in reversed(evidence.tries)
        if each.pooled and each.members <= caller and speech.within(each.speech, finding.speech)
    ]
    return [each for each in pools if each.model_sha256 == pools[0].model_sha256]


def claims_on(
    finding: FindingRow, evidence: Evidence, own: Try | None, pools: Sequence[Try]
) -> list[Claim]:
    """The leads first, and among those the voice's own."""
    claims = [*(_of_try(own) if own else ()), *_of_hits(finding, evidence, own)]
    claims += [claim for each in pools for claim in _of_try(each) if claim.lead or each is pools[0]]
    return sorted(claims, key=lambda claim: not claim.lead)


def _of_try(search: Try) -> Iterator[Claim]:
    basis = Basis.POOL if search.pooled else Basis.SEARCH
    for rank, (suspect_id, score, ratio) in enumerate(search.ranks):
        lead = rank < search.leads
        supported = ratio and (ratio["value"] or 0) >= REAL_SUPPORT and not search.reason
        if search.threshold and (lead or supported):
            strength = strength_of(score, ratio, search.threshold)
            origin = search.search_id, search.searched_at, search.revision
            yield Claim(suspect_id, lead, basis, strength, *origin)


def _of_hits(finding: FindingRow, evidence: Evidence, own: Try | None) -> Iterator[Claim]:
    """A hit stands until a search of the voice has had that suspect in its gallery."""
    searched = own.revision if own and not own.closed_set and own.gallery_size else 0
    voices = {each.search_id: each.speech for each in evidence.tries}
    for hit in sorted(evidence.hits, key=lambda hit: -hit.score):
        same = speech.same(voices[hit.call.search_id], finding.speech)
        if same and hit.gallery_revision > searched and not dismissed_by_engine(hit):
            stored = hit.decision
            strength = strength_of(hit.score, stored["ratios"][0][1], stored["threshold"])
            origin = hit.call.search_id, hit.found_at, hit.gallery_revision
            yield Claim(hit.suspect_id, True, Basis.HIT, strength, *origin, hit.id)


def holding(claims: Sequence[Claim], case_id: int, standing: Standing) -> tuple[list[Claim], bool]:
    """The claims that still count, and whether any fell with a reference that is out of use."""
    searched = [each for each in claims if standing.searched(each.suspect_id, case_id)]
    held = [each for each in searched if standing.references_hold(each.suspect_id, each.revision)]
    fallen = [each for each in searched if each not in held and each.basis is not Basis.POOL]
    return held, bool(fallen)


def rate_of_hit(evidence: Evidence, hit_id: int | None, standing: Standing) -> float:
    """The hit's rate, or more if the archive has had more enrolments to face than it has voices.

    Each enrolment since the voice was archived was a look, with this voice's share of that rate.
    """
    hit = next((each for each in evidence.hits if each.id == hit_id), None)
    if hit is None:
        return 0.0
    archived = next(each for each in evidence.tries if each.search_id == hit.call.search_id)
    looks = standing.enrolments(archived.revision, hit.gallery_revision)
    return hit.false_hit_rate * max(1.0, looks / max(hit.archive_size, 1))


def rate_of_tries(tries: Sequence[Try]) -> float:
    """At most this chance that any of these searches gives a stranger a lead: their rates' sum.

    An exact repeat adds nothing. A search that Trident made after late enrolments stands for a look
    after each of them, in which only the newest of k suspects could be a new lead.
    """
    rates: dict[object, float] = {}
    sizes: dict[bool, int] = {}
    for each in tries:
        if each.threshold and not each.closed_set:
            grown = range(sizes.get(each.pooled, each.gallery_size) + 1, each.gallery_size + 1)
            looks = max(1.0, sum(1 / k for k in grown)) if each.chosen.get("automatic") else 1.0
            asked = each.model_sha256, each.revision, each.gallery_size, frozenset(each.members)
            key = (*asked, repr(each.speech))
            rates[key] = max(rates.get(key, 0.0), looks * each.threshold["false_lead_rate"])
        sizes[each.pooled] = each.gallery_size
    return sum(rates.values())

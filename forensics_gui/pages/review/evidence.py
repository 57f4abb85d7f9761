"""What an examiner reads before deciding: the strength, its error rates and earlier reviews."""

from app.cases import get_search
from app.outcome import cautions
from app.outcome.findings import finding_sentences, review_sentence, strength_sentence
from app.outcome.numbers import counted, measured_percent
from app.records.findings import Finding
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.facts import Facts
from forensics_gui.workers.jobs import LatestQuery
from models.calibration import Threshold


class Evidence(Facts):
    def __init__(self, session: WindowSession) -> None:
        super().__init__("The evidence", "card")
        self._workspace = session.workspace
        self._search = LatestQuery(session.threads.queries)

    def show_finding(self, finding: Finding) -> None:
        strength = strength_sentence(finding)
        intro = " ".join(each for each in finding_sentences(finding) if each != strength)
        rows = []
        if finding.strength:
            rows += [("Strength", strength), ("Error rates", _rates(finding.strength.threshold))]
        reviews = [("Review", review_sentence(each)) for each in reversed(finding.reviews)]

        def show(warnings: list[str]) -> None:
            cautioned = [("Caution", each) for each in warnings]
            self.show_facts([*rows, *cautioned, *reviews], intro=intro)

        show([])
        self._search.ask(
            lambda: list(cautions(get_search(self._workspace, finding.search_id))), show
        )

    def forget(self) -> None:
        self._search.forget()
        self.show_facts([])


def _rates(threshold: Threshold) -> str:
    rates = {
        "a stranger passed the threshold": threshold.measured_false_lead_rate,
        "the right person was missed": threshold.miss_rate,
        "a converted voice led to the suspect whom it imitated": threshold.imitated_lead_rate,
    }
    said = [f"{event} in {measured_percent(r)}" for event, r in rates.items() if r is not None]
    if not said or threshold.measured_calls is None:
        return f"None was measured for this kind of call ({threshold.condition})."
    calls = counted(threshold.measured_calls, "call")
    return f"In tests on {calls} of this kind ({threshold.condition}), {'; '.join(said)}."

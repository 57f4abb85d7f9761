"""Taking uninvolved suspects' names out of the texts of a bundle or a report."""

from collections.abc import Collection
from enum import Enum, auto

from app.privacy.involvement import placeholder_ids
from database.erasure.mentions import Mentions, likely_in, replaced
from database.erasure.scrubbing import with_file_names
from database.queries import privacy
from database.session import Session

MASKED = "Masked suspect"
_WORD = "masked"
# Names that are everyday English words too. In lower case in a sentence, they are those words.
_ORDINARY = frozenset(
    """
    amber angel april art august autumn baker banks bell bill bishop black bob brook brown buck bud
    bush butler carol carter chance chase chip christian chuck clay cliff cook crystal daisy dawn
    day dean drew duke earl faith field fisher ford fox frank gene ginger grace grant gray green
    grey guy hall harry hazel heather hill holly hope hunt hunter iris ivy jack jade joy june king
    knight lance lane lily little long love man mark mason max may miles miller nick olive page
    park pat pearl penny pierce porter price ray read reed rich rob robin rock rod rose ruby rusty
    sandy short skip sky small smith stone strong sue summer sunny victor violet wade walker ward
    west white will winter wolf wood young
    """.split()  # noqa: SIM905
)


class TextKind(Enum):
    TYPED = auto()  # by a person, such as a note
    FILE_NAME = auto()
    GENERATED = auto()  # by Trident, such as a warning


class Masker:
    """Masks present and former names. It must be shown every text before it masks any."""

    def __init__(
        self, session: Session, involved: Collection[int], texts: Collection[tuple[str, TextKind]]
    ) -> None:
        self.involved_names: set[str] = set()
        others: set[str] = set()
        no_person = placeholder_ids(session)
        for suspect, name in privacy.every_name(session):
            if suspect not in no_person:
                (self.involved_names if suspect in involved else others).add(name)
        whole = "\n".join(text for text, _ in texts)
        self._names = Mentions(likely_in(whole, others - self.involved_names))
        self._names.spare(self.involved_names)
        files = (text for text, kind in texts if kind is TextKind.FILE_NAME)
        self._files = {
            name: self.masked(name, TextKind.FILE_NAME)
            for name in files
            if self._names.occur_in(name)
        }

    def masked(self, text: str, kind: TextKind) -> str:
        if not self._names.occur_in(text):
            return text
        if kind is TextKind.GENERATED:
            return self._names.erase(with_file_names(text, self._files), True, _WORD)
        spans = self._names.spans(text)
        if kind is TextKind.TYPED:
            spans = [(start, end) for start, end in spans if text[start:end] not in _ORDINARY]
        return replaced(text, spans, _WORD)

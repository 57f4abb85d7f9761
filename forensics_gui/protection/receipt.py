"""An exported copy: where it is, both hashes, and where they are logged."""

from PySide6.QtWidgets import QFrame

from app.protect import ProtectedCopy
from forensics_gui.widgets.banner import Banner
from forensics_gui.widgets.facts import Facts
from forensics_gui.widgets.layout import column


class Receipt(QFrame):
    def __init__(self, copy: ProtectedCopy, strength: str, case: str | None) -> None:
        super().__init__()
        self.outcome, self.facts = Banner("sentence"), Facts("The exported copy", "card")
        where = f"The audit log of the case {case}" if case else "The audit log"
        words = f"{where} lists it as derived from the original, which is unchanged."
        self.outcome.say("plain", "The protected copy is saved", words, copy.warnings)
        self.facts.show_facts(
            [
                ("Saved as", str(copy.path)),
                ("Strength", strength.capitalize()),
                ("The copy's SHA-256", copy.sha256),
                ("The original's SHA-256", copy.original_sha256),
            ]
        )
        self.setLayout(column(self.outcome, (self.facts, 1), spacing=6))
        self.setFocusProxy(self.facts)

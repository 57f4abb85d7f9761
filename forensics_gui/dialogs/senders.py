"""The fingerprints by which workspaces know each other's bundles."""

from functools import partial

from PySide6.QtWidgets import QWidget

from app.bundles import forget_sender, trust_sender
from app.bundles.records import Sender
from app.job import Job
from forensics_gui.session.notice import Notice
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.form import Form, line

_TRUST = (
    "Ask the sender for their fingerprint, by telephone for example, and type what they tell you. "
    "One that is copied from a bundle proves nothing about that bundle."
)
_FORGET = "The sender becomes unknown, also in the cases that came from them."


def ask_to_trust(parent: QWidget, session: WindowSession) -> None:
    fingerprint, name = line(hint="40 digits and letters"), line(hint="Whose key it is")

    def trust(digits: str, whose: str, who: str, job: Job) -> Sender:
        return trust_sender(session.workspace, digits, whose, who)

    def known(sender: Sender) -> None:
        session.tell(f"{sender.fingerprint} is now known as {sender.name}.")

    fields = {"&Fingerprint": fingerprint, "&Name": name}
    form = Form(parent, session.threads.casework, "Trust a sender", _TRUST, fields, "Trust")
    form.ask(lambda: partial(trust, fingerprint.text(), name.text(), session.examiner), known)


def ask_to_forget(parent: QWidget, session: WindowSession) -> None:
    fingerprint = line(hint="As the list of known senders shows it")

    def forget(digits: str, who: str, job: Job) -> Notice:
        forget_sender(session.workspace, digits, who)
        return Notice("That sender is now unknown.")

    fields = {"&Fingerprint": fingerprint}
    form = Form(parent, session.threads.casework, "Forget a sender", _FORGET, fields, "Forget")
    form.ask(lambda: partial(forget, fingerprint.text(), session.examiner), session.noticed.emit)

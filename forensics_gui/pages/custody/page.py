"""The Custody page: the audit log, what is kept or held, and the workspace's safekeeping."""

from PySide6.QtWidgets import QWidget

from forensics_gui.pages.custody.audit_log import AuditLogView
from forensics_gui.pages.custody.safekeeping import SafekeepingView
from forensics_gui.privacy.retention import RetentionView
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.layout import column, tabs


class CustodyPage(QWidget):
    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self.log, self.retention = AuditLogView(session), RetentionView(session)
        self.safekeeping = SafekeepingView(session)
        parts = {
            "Audit log": self.log,
            "Retention and holds": self.retention,
            "Workspace": self.safekeeping,
        }
        self.tabs = tabs("Parts of custody", parts, "part")
        self.setLayout(column(self.tabs))

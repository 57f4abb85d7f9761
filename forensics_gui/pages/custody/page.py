"""The Custody page: the audit log, what is kept or held, and the workspace's safekeeping."""

from PySide6.QtWidgets import QWidget

from forensics_gui.pages.custody.audit_log import AuditLogView
from forensics_gui.pages.custody.safekeeping import SafekeepingView
from forensics_gui.privacy.retention import RetentionView
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.form import line
from forensics_gui.widgets.layout import column, panel, row, tabs
from forensics_gui.widgets.text import label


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
        self.tabs = tabs("Parts of custody", parts, "page")
        self.examiner = line(hint="Your name")
        self.examiner.setAccessibleName("Examiner")
        self.examiner.setMinimumWidth(self.fontMetrics().horizontalAdvance("0" * 24))
        self.examiner.setToolTip("The audit log enters what you do in the window under this name")
        corner = panel(row(label("Examiner", "muted"), self.examiner))
        self.tabs.tabBar().setMinimumHeight(corner.sizeHint().height() + 4)
        self.tabs.setCornerWidget(corner)
        self.setLayout(column(self.tabs))

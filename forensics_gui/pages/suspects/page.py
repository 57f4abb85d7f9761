"""The Suspects page: the gallery, and each suspect's references."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from app.errors import CaseworkError
from app.intake.files import files_in, has_subfolders
from app.outcome.numbers import counted
from app.records import Suspect
from forensics_gui.dialogs.enrol import EnrolDialog
from forensics_gui.pages.suspects.detail import SuspectDetail
from forensics_gui.session.gallery import GalleryActions
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.empty import Empty
from forensics_gui.widgets.file_dialogs import choose_folder
from forensics_gui.widgets.layout import column, panel, row, stack
from forensics_gui.widgets.rows import Column
from forensics_gui.widgets.table import Table
from forensics_gui.widgets.text import button, confirm, label


class SuspectsPage(QWidget):
    drop_hint = "Drop to enrol a suspect"

    def __init__(self, session: WindowSession, gallery: GalleryActions) -> None:
        super().__init__()
        self._session = session
        self._wanted: int | None = None  # a new suspect, to select once listed
        self.gallery = gallery
        self.table = Table[Suspect](
            "Suspects",
            [
                Column("Name", lambda suspect: suspect.name),
                Column("References", _references, 11, numeric=True),
            ],
            lambda suspect: suspect.id,
        )
        self.filter = self.table.filter_box("Filter by name")
        self.detail = SuspectDetail(session, self.gallery)
        self.count = label(role="muted")
        actions = row(
            button("&Enrol a suspect…", self.choose_clips, "primary"),
            button("Enrol a f&older…", self.choose_folder),
            None,
        )
        left = column(row((self.filter, 1), self.count), self.table, actions)
        self._full = panel(row((left, 1), (self.detail, 2), spacing=16))
        self.empty = Empty(
            "Nobody is enrolled yet",
            "Drop one to three clips of a suspect's voice here. To enrol many at once, "
            "use a folder that has a subfolder for each suspect, named after them.",
            button("Enrol a suspect…", self.choose_clips, "primary"),
            button("Enrol a folder…", self.choose_folder),
        )
        self.stack = stack(self.empty, self._full)
        self.setLayout(column(self.stack))

        session.suspects_listed.connect(self._show_suspects)
        self.gallery.enrolled.connect(self._select_when_listed)
        self.table.picked.connect(self._show_suspect)
        self.table.opened.connect(self.detail.listening.toggle)
        self.table.deleted.connect(self.detail.remove_suspect)

    def choose_clips(self) -> None:
        self._ask_name("", [])

    def choose_folder(self) -> None:
        choose_folder(self, "A folder with a subfolder for each suspect", lambda f: self.take([f]))

    def take(self, paths: Sequence[Path]) -> None:
        """Enrol dropped paths. A folder of folders is a gallery; the rest is one person's clips."""
        first, alone = paths[0], len(paths) == 1

        def look(_: object) -> tuple[str, list[Path]] | None:
            if alone and has_subfolders(first):
                return None
            if not alone and sum(path.is_dir() for path in paths) > 1:
                raise CaseworkError(
                    "Several folders may hold several people. "
                    "Drop them one at a time, or drop the folder that holds them."
                )
            return first.name if alone and first.is_dir() else "", files_in(paths)

        def seen(clips: tuple[str, list[Path]] | None) -> None:
            if clips is not None:
                self._ask_name(*clips)
                return
            question = f"Enrol one suspect for each subfolder of {first.name}?"
            detail = "Each is named after their subfolder."
            confirm(self, question, detail, "Enrol", lambda: self.gallery.enrol_folder(first))

        self._session.threads.queries.submit(look, seen)

    def _ask_name(self, name: str, clips: Sequence[Path]) -> None:
        dialog = EnrolDialog(self, self._session.suspects, name, clips)
        dialog.accepted.connect(lambda: self.gallery.enrol(dialog.name.text(), dialog.clips))
        dialog.open()

    def _select_when_listed(self, suspect: Suspect) -> None:
        self._wanted = suspect.id
        self.filter.clear()

    def _show_suspects(self) -> None:
        suspects = self._session.suspects
        if self._wanted is None:
            self.table.renew(suspects)
        else:
            self.table.fill(suspects, self._wanted)
        self._wanted = None
        self.count.setText(counted(len(suspects), "suspect"))
        self.stack.setCurrentWidget(self._full if suspects else self.empty)

    def _show_suspect(self) -> None:
        self.detail.show_suspect(self.table.current)


def _references(suspect: Suspect) -> str:
    """The sign marks a suspect with a clip that waits for the analyst."""
    return f"{'⚠ ' * bool(suspect.set_aside_count)}{suspect.reference_count}"

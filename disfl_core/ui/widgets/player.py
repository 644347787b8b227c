"""The player alone, for a page that draws its units by itself."""

from collections.abc import Iterable

from disfl_core.annotation.entries import entry_record
from disfl_core.annotation.layers import Entries
from disfl_core.annotation.store.documents import StoredDocument
from disfl_core.annotation.store.recordings import preparation, sound_path
from disfl_core.server.tokens import issue_token
from disfl_core.transcript import Repair, Unit, outermost_first
from disfl_core.ui import workspace
from disfl_core.ui.widgets.scripts import script_component


def _all_repairs(unit: Unit, versions: list[Unit]) -> tuple[Repair, ...]:
    return outermost_first({repair for one in versions if one.places == unit.places for repair in one.repairs})


def player(document: StoredDocument, shown: Entries, versions: Iterable[Entries]) -> None:
    """Draws nothing without a recording. It shows and plays the repairs of all the `versions`."""
    database = workspace.database()
    if not (sound_path(database, document) or preparation(database, document)):
        return
    units = [entry.unit for version in versions for entry in version]
    places = [place for unit in units for start, _, end in unit.repairs for place in unit.places[start:end]]
    data = {
        "token": issue_token(database, document.project.viewer),
        "document": document.id,
        "units": [entry_record(entry) | {"repairs": _all_repairs(entry.unit, units)} for entry in shown],
        "repair": [min(places), max(places)] if places else None,
    }
    script_component("disfl_player", "player/hosts.js")(key="player", data=data)

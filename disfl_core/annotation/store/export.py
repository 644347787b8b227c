"""A document as a file, and a project as a zip. The app and the command line both get their bytes here."""

import json
from collections import Counter
from dataclasses import dataclass, replace

from disfl_core.annotation.layers import SHARED, in_order
from disfl_core.annotation.store.database import Database
from disfl_core.annotation.store.documents import StoredDocument, list_documents
from disfl_core.annotation.store.labels import get_labels
from disfl_core.annotation.store.projects import Project
from disfl_core.errors import DisflError
from disfl_core.formats import outputs, write_bytes
from disfl_core.formats.archives import zipped
from disfl_core.paths import safe_name
from disfl_core.transcript import Origin

MANIFEST = "label-origins.json"


@dataclass(frozen=True)
class Export:
    name: str
    data: bytes
    origins: Counter[Origin]


def export_document(
    database: Database,
    document: StoredDocument,
    format_name: str | None = "dff",
    layer: str = SHARED,
    gold_only: bool = False,
) -> Export | None:
    """Without a format name, in the format that the document came in, if that can be written.

    With `gold_only`, unreviewed suggestions are left out, and if that leaves nothing there is no file.
    """
    labels = get_labels(database, document, layer)
    entries = in_order(labels.current())
    # An annotator who works blind is shown bare words, which are no more gold than a model's guess.
    unreviewed_is_gold = not document.suggested_by and not document.is_blind(layer)
    if not unreviewed_is_gold and (gold_only or document.is_blind(layer)):
        entries = [entry for entry in entries if entry.confirmed]
    if not entries:
        return None
    rest: Origin = "imported" if unreviewed_is_gold else "suggested"
    units = [replace(entry.unit, origin="confirmed" if entry.confirmed else rest) for entry in entries]
    origins = Counter(unit.origin for unit in units)
    transcript = labels.original.transcript.with_units(units)
    # An imported .dff or .utt comes back with nothing but its edits.
    if unreviewed_is_gold and layer == SHARED and document.format in ("dff", "utt"):
        transcript = transcript.with_origin("imported")
    format_name = format_name or outputs.own_format(transcript) or "dff"
    data = write_bytes([transcript], format_name)
    return Export(outputs.file_name(replace(transcript, name=document.name), format_name), data, origins)


def _tally(origins: Counter[Origin]) -> dict[Origin, int]:
    return {origin: origins[origin] for origin in ("imported", "suggested", "confirmed")}


def export_project(
    database: Database, project: Project, format_name: str | None = "dff", layer: str = SHARED, gold_only: bool = False
) -> Export:
    chosen = [document for document in list_documents(database, project) if layer in (SHARED, *document.assignees)]
    exports = (export_document(database, document, format_name, layer, gold_only) for document in chosen)
    files = {export.name: export for export in exports if export}
    if not files:
        raise DisflError(f"the project {project.name} has nothing to export{f' by {layer}' if layer else ''}")
    total = sum((export.origins for export in files.values()), Counter[Origin]())
    tally = {"units": _tally(total), "files": {name: _tally(export.origins) for name, export in files.items()}}
    manifest = json.dumps(tally, indent=1, ensure_ascii=False).encode()
    members = [*((name, export.data) for name, export in files.items()), (MANIFEST, manifest)]
    return Export(f"{safe_name(project.name)}.zip", zipped(members), total)

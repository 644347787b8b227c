"""A document as a file, and a project as a zip. The app and the command line both get their bytes here.

Every word is always written. Only labels are ever left out.
"""

import json
from collections import Counter
from dataclasses import dataclass, replace

from disfl_core.annotation.layers import SHARED, units_of
from disfl_core.annotation.store.database import Database
from disfl_core.annotation.store.documents import StoredDocument, list_documents
from disfl_core.annotation.store.labels import Labels, get_labels
from disfl_core.annotation.store.projects import Project
from disfl_core.errors import DisflError
from disfl_core.formats import outputs, write_bytes
from disfl_core.formats.archives import zipped
from disfl_core.formats.label_origins import origins_in_words
from disfl_core.paths import safe_name
from disfl_core.transcript import Origin, Transcript
from disfl_core.transcript.words import counted

MANIFEST = "label-origins.json"


@dataclass(frozen=True)
class Export:
    name: str
    data: bytes
    origins: Counter[Origin]
    open_disputes: int = 0
    lost: int = 0
    """Corrected units that this format cannot hold as they are."""
    skipped: int = 0
    """Documents that have no file in a zip, because none of their labels were wanted."""

    @property
    def warnings(self) -> list[str]:
        """A sentence for each way in which the file is less than its user may think."""
        found = []
        if self.open_disputes:
            found.append(
                f"{counted(self.open_disputes, 'dispute')} still open: those units count as without labels, "
                "and have only the marks that all their annotators made."
            )
        if self.lost:
            found.append(f"This format cannot hold all of the corrections to {counted(self.lost, 'unit')}; a .dff can.")
        if self.skipped:
            found.append(f"No file for {counted(self.skipped, 'document')} in which nothing is confirmed yet.")
        return found

    @property
    def summary(self) -> str:
        """A line on the labels' origins, and one for each warning."""
        return "\n".join([f"{origins_in_words(self.origins)}.", *self.warnings])


def _as_exported(labels: Labels, gold_only: bool) -> Transcript:
    """An open dispute has no labels that anyone could vouch for."""
    layer = labels.current()
    for region in labels.open_disputes():
        for entry in region.final:
            del layer[entry.id]
        layer |= {entry.id: entry.with_origin("unlabelled") for entry in region.common}
    units = []
    for unit in units_of(layer.values()):
        if labels.document.is_sample and unit.origin == "confirmed":
            unit = replace(unit, origin="suggested")
        units.append(
            replace(unit.annotated(), origin="unlabelled") if gold_only and unit.origin == "suggested" else unit
        )
    return labels.original.transcript.with_units(units)


def _variant(layer: str, gold_only: bool) -> str:
    """Tells the files of one document or project apart."""
    return f"{f'.{layer}' if layer else ''}{'.confirmed' if gold_only else ''}"


def export_document(
    database: Database,
    document: StoredDocument,
    format_name: str | None = "dff",
    layer: str = SHARED,
    gold_only: bool = False,
    *,
    in_a_zip: bool = False,
) -> Export | None:
    """Without a format name, in the format that the document came in, if that can be written.

    With `gold_only`, unreviewed suggestions become bare words, and if that leaves no labels there is no file.
    """
    labels = get_labels(database, document, layer)
    transcript = _as_exported(labels, gold_only)
    origins = Counter(unit.origin for unit in transcript.units)
    # Labels that are merely left out are no corrections.
    uncorrected = [unit for unit in transcript.units if unit.origin == "unlabelled"]
    before = labels.original.transcript.with_units([*labels.original.transcript.units, *uncorrected])
    if gold_only and set(origins) == {"unlabelled"}:
        return None
    # An imported .dff or .utt comes back with nothing but its edits.
    is_gold = set(origins) <= {"imported", "confirmed"} and not document.suggested_by
    if is_gold and layer == SHARED and document.format in ("dff", "utt"):
        transcript = transcript.with_origin("imported")
    format_name = format_name or outputs.own_format(transcript) or "dff"
    # In a zip, documents keep their names, by which `disfl agreement` pairs them.
    name = document.name if in_a_zip else document.name + _variant(layer, gold_only)
    file = outputs.file_name(replace(transcript, name=name), format_name)
    data, lost = write_bytes([transcript], format_name), outputs.corrections_lost(before, transcript, format_name)
    return Export(file, data, origins, len(labels.open_disputes()), lost)


def _tally(export: Export) -> dict[str, int]:
    usual = {origin: export.origins[origin] for origin in ("imported", "suggested", "confirmed")}
    rare = {
        "unlabelled": export.origins["unlabelled"],
        "open_disputes": export.open_disputes,
        "corrections_lost": export.lost,
    }
    return usual | {name: count for name, count in rare.items() if count}


def export_project(
    database: Database, project: Project, format_name: str | None = "dff", layer: str = SHARED, gold_only: bool = False
) -> Export:
    chosen = [document for document in list_documents(database, project) if layer in (SHARED, *document.assignees)]
    exports = (export_document(database, one, format_name, layer, gold_only, in_a_zip=True) for one in chosen)
    files = [export for export in exports if export]
    if not files:
        raise DisflError(f"the project {project.name} has nothing to export{f' by {layer}' if layer else ''}")
    form = "" if format_name == "dff" else f".{format_name or 'original'}"
    whole = Export(
        f"{safe_name(project.name + _variant(layer, gold_only) + form)}.zip",
        b"",
        sum((export.origins for export in files), Counter[Origin]()),
        open_disputes=sum(export.open_disputes for export in files),
        lost=sum(export.lost for export in files),
        skipped=len(chosen) - len(files),
    )
    tally = {"units": _tally(whole), "files": {export.name: _tally(export) for export in files}}
    manifest = json.dumps(tally, indent=1, ensure_ascii=False).encode()
    return replace(whole, data=zipped([*((export.name, export.data) for export in files), (MANIFEST, manifest)]))

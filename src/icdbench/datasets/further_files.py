"""The files that only some cohorts read: procedures, spans, published splits, tables of codes."""

from dataclasses import replace

from icdbench.datasets import codiesp_files, mimic_files, table_files
from icdbench.datasets.catalogue import SOURCES
from icdbench.datasets.file_names import Files
from icdbench.datasets.layouts import Layout
from icdbench.datasets.own_names import find_diagnoses
from icdbench.datasets.settings import CohortSettings, DataSettings
from icdbench.datasets.split_files import LISTS, find_split_files
from icdbench.errors import InputError


def with_further_files(layout: Layout, data: DataSettings, cohort: CohortSettings) -> Layout:
    """The `layout`, with the further files that `cohort` needs. `data` says where splits are.

    Raises
    ------
    InputError
        If one is missing. No note has been read by then.
    """
    if layout.further is not None:
        return layout
    further = _splits(layout, data, cohort) | _procedures(layout, data, cohort)
    if layout.reader == "table" and "notes" in layout.files:
        folder = layout.files["notes"].parent if layout.is_folder else None
        further |= find_diagnoses(layout.files, data, folder)
        further |= table_files.find_spans(folder) if folder else {}
    if layout.name == "codiesp" and data.language == "es":  # its spans are in the Spanish texts
        further |= codiesp_files.find_lists(layout.files, "X")
    return replace(layout, further=further)


def _splits(layout: Layout, data: DataSettings, cohort: CohortSettings) -> Files:
    name = cohort.standard_splits
    # The published lists name no synthetic admission.
    if name not in LISTS or (layout.synthetic and not data.splits):
        return {}
    if LISTS[name].layout != layout.name:
        raise InputError(
            f"The splits of {name} list admissions of {SOURCES[LISTS[name].layout].name}, and "
            f"these files are those of {SOURCES[layout.name].name}. Use --suite fullcode, which "
            "runs on any source."
        )
    return find_split_files(name, data.splits)


def _procedures(layout: Layout, data: DataSettings, cohort: CohortSettings) -> Files:
    if cohort.codes == "diagnoses":
        return {}
    if layout.name == "table":
        is_read = layout.reader == "table" and data.code_system != "none"
        return table_files.find_procedures(layout.files) if is_read else {}
    if layout.name == "codiesp":
        return codiesp_files.find_lists(layout.files, "P")
    found = mimic_files.find_procedures(layout.files)
    is_standard = cohort.standard_splits in LISTS and not layout.synthetic
    if not found and (is_standard or cohort.codes == "procedures"):
        diagnoses = layout.files["diagnoses_icd"]
        raise InputError(
            f"This task's labels include procedures, and there is no procedures_icd.csv.gz beside "
            f"{diagnoses}. Download it from the same release. For diagnoses alone, which is "
            "another task, use --set cohort.codes=diagnoses."
        )
    return found

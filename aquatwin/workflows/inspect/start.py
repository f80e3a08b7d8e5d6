"""Starting an inspection, or taking up one that was left unfinished."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from aquatwin.core.errors import InputError
from aquatwin.core.numerics.images import opencv_on_one_thread
from aquatwin.core.process.interrupts import deferred_interrupt
from aquatwin.core.process.progress import Progress, silent
from aquatwin.perception.detectors.detector import OnnxDetector
from aquatwin.perception.detectors.model import ALL_CORES, HALF_THE_CORES, find_model
from aquatwin.perception.segmentation import DEFAULT_SEGMENTER
from aquatwin.perception.segmentation.segmenter import NetSegmenter, is_segmenter
from aquatwin.reporting.results import DEFAULT_PARENT, new_results_folder
from aquatwin.workflows.inspect.analysis import Analysis
from aquatwin.workflows.inspect.dive.mapping import Dive, DiveMapper
from aquatwin.workflows.inspect.job import InspectOptions, Job, plan_job
from aquatwin.workflows.inspect.journal import Journal, create_journal, is_inspection
from aquatwin.workflows.inspect.proxies import Proxies
from aquatwin.workflows.inspect.report import InspectSummary, write_report
from aquatwin.workflows.result import Result

FOLDER_NAME = "inspect"
UNMAPPED = "the work was cut short before the frames were placed"


def inspect_footage(
    inputs: Sequence[Path],
    options: InspectOptions,
    out: Path | None = None,
    *,
    model: str | Path | None = None,
    dive: Dive | None = None,
    progress: Progress = silent,
) -> Result[InspectSummary]:
    """Inspect videos, stills and folders of them. Ctrl-C gives a report of what was done.

    `model` is a segmenter in place of the shipped one, or a detector of plastic.
    With a `dive`, the findings are placed on its pen. If the footage turns out not to fit that, the
    report is written with no map and InputError is raised; the analysis is kept for another try.
    """
    segments = model is not None and is_segmenter(model)
    segmenter_path = find_model(model if model and segments else DEFAULT_SEGMENTER)
    detector = _plastic_detector(model) if model and not segments else None
    models = [segmenter_path, *([detector.model.path] if detector else [])]
    job = plan_job(inputs, options, models, dive is not None)
    decodes_video = any(footage.is_video for footage in job.footage)
    segmenter = NetSegmenter(segmenter_path, HALF_THE_CORES if decodes_video else ALL_CORES)
    mapper = DiveMapper(dive, job) if dive else None
    with (
        Journal(_folder_for(job, out)) as journal,
        Proxies(journal.folder) as proxies,
        opencv_on_one_thread(),
        deferred_interrupt() as ctrl_c,
    ):
        if mapper:
            journal.drop_map(UNMAPPED)
        Analysis(journal, proxies, segmenter, detector).run(progress, stop=ctrl_c)
        if mapper:
            mapper.map(journal)
        result = write_report(journal, proxies)
        if journal.complete and (refusal := journal.bookmark.no_map):
            raise InputError(
                f"{refusal}\nThe defects are in {result.folder}, with no map. "
                "Repeat the command with that put right: the video need not be analysed again"
            )
        return result


def _plastic_detector(model: str | Path) -> OnnxDetector:
    detector = OnnxDetector(model)
    if "plastic" not in detector.classes:
        raise InputError(
            f"{model}: has no class named 'plastic' (only {', '.join(detector.classes)}); "
            "give --model a net segmenter, or a detector of plastic"
        )
    return detector


def _folder_for(job: Job, out: Path | None) -> Path:
    """The folder where this job was left unfinished, or else a new one."""
    if out is None:
        for folder in sorted(DEFAULT_PARENT.glob(f"{FOLDER_NAME}-*"), reverse=True):
            with suppress(InputError):
                return _resumable(folder, job)
    elif is_inspection(out):
        return _resumable(out, job)
    folder = new_results_folder(out, FOLDER_NAME)
    create_journal(folder, job)
    return folder


def _resumable(folder: Path, job: Job) -> Path:
    with Journal(folder) as journal:
        if journal.bookmark.reported:
            raise InputError(f"{folder}: holds a finished inspection; give --out a new folder")
        if differences := job.differences(journal.job):
            raise InputError(
                f"{folder}: holds an unfinished inspection that differs in its "
                f"{' and '.join(differences)}; `aquatwin report {folder}` gives what it has found. "
                "Repeat its command with the AquaTwin that began it, or give --out a new folder"
            )
        journal.refuse_damaged()
    return folder

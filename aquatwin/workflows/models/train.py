"""`aquatwin train`: from labelled images to a model file, resumable after any epoch."""

import math
import shlex
import time
from contextlib import suppress
from pathlib import Path
from threading import Event

from aquatwin.core.errors import InputError
from aquatwin.core.process.interrupts import deferred_interrupt
from aquatwin.core.process.progress import Progress, silent
from aquatwin.hw_adapters.video.stills import read_still
from aquatwin.perception.detectors.model import ModelInfo, OnnxModel
from aquatwin.perception.labels.dataset import Dataset
from aquatwin.perception.labels.masks import read_masks
from aquatwin.perception.labels.splits import with_validation
from aquatwin.reporting.blocks import Banner
from aquatwin.reporting.page import Page
from aquatwin.reporting.results import new_results_folder
from aquatwin.reporting.summary import ModelUsed
from aquatwin.training.complexity import measure_complexity
from aquatwin.training.defect_scores import fit_calibration
from aquatwin.training.export import ModelWriter, load_matching, read_weights
from aquatwin.training.networks.branches import BRANCHES, weights_prefix
from aquatwin.training.segmentation import SegmenterTask
from aquatwin.training.tasks import ClassifierTask, DetectorTask
from aquatwin.training.trainer import Trainer, TrainingTask
from aquatwin.workflows.models import pages
from aquatwin.workflows.models.history import History
from aquatwin.workflows.models.job import TrainingJob
from aquatwin.workflows.models.judging import Judge, ModelJudgement, read_labels, repair_notes
from aquatwin.workflows.models.summary import ModelSummary
from aquatwin.workflows.result import Result, publish

MODEL_FILE = "model.onnx"
CHECKPOINT_FILE = "checkpoint.safetensors"
INFERENCE_COST = 1 / 3  # of training on the same pixels
VALIDATION_SHARE = 0.03  # of the time, at most, goes on the points of the validation curve


def train(
    job: TrainingJob, out: Path | None = None, progress: Progress = silent
) -> Result[ModelSummary]:
    training = Training(job)
    folder = new_results_folder(out, "train")
    job.save(folder)
    return training.run(folder, progress)


def resume(folder: Path, progress: Progress = silent) -> Result[ModelSummary]:
    job, latest = TrainingJob.load(folder), folder / MODEL_FILE
    # That model knows what the first start knew, which may be gone by now.
    with suppress(InputError):  # if it is missing or damaged, the checkpoint makes it again
        job = job.model_copy(update={"start": str(OnnxModel(latest).path)})
    return Training(job).run(folder, progress)


class Training:
    """A training run. Its inputs are checked first, so hours of work do not end in a bad file."""

    def __init__(self, job: TrainingJob) -> None:
        self._job = job
        self._started_s = time.monotonic()
        self._dataset = _read_data(job)
        start = None if job.start is None else OnnxModel(job.start)
        task = _task(job, self._dataset, start.path if start else None)
        trained_on = {image.fingerprint() for image in self._dataset.splits["train"]}
        trained_on.update(start.info.trained_on if start and start.info else ())
        info = ModelInfo(
            task=job.task,
            classes=self._dataset.classes,
            size_px=job.recipe.size,
            trained_on=tuple(sorted(trained_on)),
        )
        self._steps_per_epoch = task.steps_per_epoch
        self._trainer = Trainer(task, job.recipe)
        self._writer = ModelWriter(self._trainer.averaged, info, start.path if start else None)

    def run(self, folder: Path, progress: Progress) -> Result[ModelSummary]:
        try:
            return self._train(folder, progress)
        except OSError as error:
            way_on = f"{error.strerror}; fix that. {_how_to_resume(folder)}"
            raise OSError(None, way_on, error.filename) from error

    def _train(self, folder: Path, progress: Progress) -> Result[ModelSummary]:
        trainer, checkpoint = self._trainer, folder / CHECKPOINT_FILE
        if checkpoint.exists():
            trainer.load(checkpoint)
        history = History(folder, trainer.epochs_done)
        next_validation_s: float | None = None
        with deferred_interrupt() as interrupted:
            while trainer.epochs_done < self._job.recipe.epochs:
                began_s = time.monotonic()
                losses = self._epoch(progress, interrupted)
                if losses is None:
                    break
                history.record(trainer.epochs_done, losses)
                trainer.save(checkpoint)
                epoch_s = time.monotonic() - began_s
                self._writer.write(folder / MODEL_FILE)  # so that even a crash leaves a model
                now_s = time.monotonic()
                if next_validation_s is None:
                    expected_s = epoch_s * self._validation_epochs
                    next_validation_s = now_s + expected_s / VALIDATION_SHARE
                elif now_s > next_validation_s and trainer.epochs_done < self._job.recipe.epochs:
                    judgement = self._validate(folder)
                    history.record(trainer.epochs_done, judgement.metrics(judgement.scores()))
                    next_validation_s = now_s + (time.monotonic() - now_s) / VALIDATION_SHARE
        return self._report(folder, history)

    @property
    def _validation_epochs(self) -> float:
        """The estimated cost of one validation, in epochs."""
        recipe, splits = self._job.recipe, self._dataset.splits
        pixels = (recipe.size / (recipe.crop or recipe.size)) ** 2
        return INFERENCE_COST * pixels * len(splits["valid"]) / len(splits["train"])

    def _epoch(self, progress: Progress, interrupted: Event) -> dict[str, float] | None:
        """The mean losses, or None if Ctrl-C cut it short."""
        first_step = self._trainer.epochs_done * self._steps_per_epoch
        for step, losses in enumerate(self._trainer.run_epoch(), first_step + 1):
            progress(step, self._job.recipe.epochs * self._steps_per_epoch)
            if not math.isfinite(sum(losses.values())):
                raise InputError("training has diverged; start again with a lower --learning-rate")
            if interrupted.is_set():
                return None
        return {f"{name}_loss": loss for name, loss in losses.items()}

    def _validate(self, folder: Path) -> ModelJudgement:
        """Scores are always those of the exported file, as users will run it."""
        self._writer.write(folder / MODEL_FILE)
        return Judge(folder / MODEL_FILE).judge(self._dataset.splits["valid"])

    def _report(self, folder: Path, history: History) -> Result[ModelSummary]:
        done, wanted = self._trainer.epochs_done, self._job.recipe.epochs
        judgement = self._validate(folder)
        if self._job.segmenter:
            self._writer.describe(calibration=fit_calibration(judgement.outcomes))
            judgement = self._validate(folder)
        scores = judgement.scores()
        metrics = judgement.metrics(scores) | measure_complexity(folder / MODEL_FILE)._asdict()
        trained, held_back = (len(self._dataset.splits[name]) for name in ("train", "valid"))
        detail = f"Trained on {trained} images, scored on {held_back} others."
        banner = pages.score_banner(metrics, f"{detail} Model: {folder / MODEL_FILE}")
        aborted = None
        if done < wanted:
            aborted = _how_to_resume(folder)
            banner = Banner("warning", f"Stopped after {done} of {wanted} epochs", aborted)
        else:
            history.record(done, judgement.metrics(scores))
        summary = ModelSummary(
            command="train",
            metrics={**metrics, "epochs": done},
            wall_time_s=time.monotonic() - self._started_s,
            models=(ModelUsed.of(folder / MODEL_FILE),),
            aborted=aborted,
            seed=self._job.recipe.seed,
            notes=repair_notes(self._dataset),
        )
        blocks = [
            pages.metric_facts(metrics),
            pages.notes_table(summary.notes),
            *history.curves(),
            *pages.score_blocks(judgement, scores),
        ]
        subtitle = ", ".join(map(str, self._job.data))
        return publish(folder, summary, Page("Training", subtitle, banner, blocks))


def _how_to_resume(folder: Path) -> str:
    return f"To go on, run: aquatwin train --resume {shlex.quote(str(folder))}"


def _read_data(job: TrainingJob) -> Dataset:
    datasets = read_labels(job.data, classifies=job.task == "classify")
    dataset = Dataset.joined([with_validation(each) for each in datasets]).regrouped(job.classes)
    names = ", ".join(map(str, job.data))
    if not any(image.labels for image in dataset.splits.get("train", ())):
        raise InputError(f"{names}: no training image has a label; check where the labels are")
    if "valid" not in dataset.splits:
        raise InputError(f"{names}: too few images to train on and to validate; add more")
    for image in {*dataset.splits["train"], *dataset.splits["valid"]}:
        read_still(image.path)
        if job.segmenter:
            read_masks(image.path)
    return dataset


def _task(job: TrainingJob, dataset: Dataset, start: Path | None) -> TrainingTask:
    """With the weights of `start`. Any pretrained branch of that model is kept."""
    weights = read_weights(start) if start else {}
    task: TrainingTask
    if job.segmenter:
        task = SegmenterTask(dataset, job.recipe, pretrained=not start)
    elif job.architecture is None:
        task = ClassifierTask(dataset, job.backbone, job.recipe, pretrained=not start)
    else:
        inherited = [
            x for x in BRANCHES if any(key.startswith(weights_prefix(x)) for key in weights)
        ]
        architecture = job.architecture.model_copy(update=dict.fromkeys(inherited, True))
        task = DetectorTask(dataset, architecture, job.recipe, inherited)
    if start:
        load_matching(task.network, weights, start)
    return task

"""Run a scenario, record it, and report on the recording."""

import gc
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from aquatwin.core.errors import InputError, RobotFault
from aquatwin.core.process.interrupts import deferred_interrupt
from aquatwin.core.process.progress import Progress, silent
from aquatwin.core.protocols import Robot, Twin
from aquatwin.core.step import Ending, Tick
from aquatwin.core.storage.files import write_text
from aquatwin.hw_adapters.safety.robot import SafeRobot
from aquatwin.hw_adapters.site import SITE_FILE
from aquatwin.reporting.recording.reader import RECORDING_FILE
from aquatwin.reporting.recording.recorder import Recorder, no_scene
from aquatwin.reporting.recording.scene.publisher import ScenePublisher
from aquatwin.reporting.recording.scene.stages import FieldStage, TwinStage
from aquatwin.reporting.results import folder_name, new_results_folder
from aquatwin.reporting.summary import ModelUsed, Summary, write_summary
from aquatwin.scenarios.detector_worker import DetectorWorker
from aquatwin.scenarios.loading import load_scenario
from aquatwin.scenarios.loop import Listener, Operator, run_loop
from aquatwin.scenarios.printing import commented_toml
from aquatwin.scenarios.schema import Scenario
from aquatwin.sim.outside import Embodied
from aquatwin.workflows.dives import carry_over, dives_to_resume, resumed_mission
from aquatwin.workflows.outside_video import embodied, filming
from aquatwin.workflows.result import Result
from aquatwin.workflows.run_report import report_run, score_run, store_scenario


def run_scenario(
    scenario: Scenario | str | Path,
    out: Path | str | None = None,
    *,
    robot: Robot | None = None,
    listeners: Sequence[Listener] = (),
    progress: Progress = silent,
    outside: bool = False,
    resume: Path | None = None,
    operator: Operator | None = None,
    on_ending: Callable[[Ending], None] = lambda _: None,
    summary_only: bool = False,
) -> Result[Summary]:
    """Run a scenario on its own twin, or on `robot`, with the results in a new folder.

    `on_ending` hears how the run ended before the report is made, which takes a while.
    With `resume`, it goes on with what the run in that folder left unseen.
    `summary_only` is for a folder that will be thrown away: it gets no report and no 3-D scene.
    """
    started_s = time.perf_counter()
    if not isinstance(scenario, Scenario):
        scenario = load_scenario(scenario)
    simulated = robot is None or isinstance(robot, Twin)
    earlier = dives_to_resume(resume, scenario, simulated) if resume else []
    mission, earlier_ticks = (
        resumed_mission(scenario, earlier),
        [len(x.run.time_s) for x in earlier],
    )
    robot = robot or scenario.build_twin()
    filmed = embodied(robot, scenario.name) if outside else None
    detection = detector_worker(scenario, robot)
    models = tuple(map(ModelUsed.of, scenario.model_files()))
    duration_s = scenario.duration_s

    def between_ticks(tick: Tick) -> None:
        progress(tick.observation.time_s, duration_s)
        if interrupted.is_set():
            raise KeyboardInterrupt

    folder = new_results_folder(Path(out) if out else None, scenario.name)
    checksum = store_scenario(folder, scenario)
    scene = no_scene if summary_only else scene_publisher(scenario, robot)
    if resume:
        carry_over(resume, earlier, folder)
    earlier.clear()  # hours of findings, which the mission has no more need of
    if isinstance(robot, SafeRobot) and robot.site is not None:
        write_text(folder / SITE_FILE, commented_toml(robot.site))
    started = datetime.now().astimezone() if isinstance(robot, SafeRobot) else None
    with (
        Recorder(
            folder / RECORDING_FILE, models, started, checksum, scene, earlier_ticks
        ) as recorder,
        deferred_interrupt() as interrupted,
        filming(filmed, duration_s, folder) as cameras,
    ):
        hearers = [_hearing_sent_commands(recorder, robot), *listeners, *cameras, between_ticks]
        ending = run_loop(robot, mission, duration_s, hearers, detection, operator=operator)
        on_ending(ending)
        recorder.end(ending)
    # The report can then reuse the memory of their frames, networks and maps.
    del robot, mission, filmed, detection, scene, recorder, cameras, hearers
    gc.collect()
    return _timed_report(score_run if summary_only else report_run, folder, ending, started_s)


def _hearing_sent_commands(listener: Listener, robot: Robot) -> Listener:
    """On a real robot, the listener hears each command after the site's limits."""
    if not isinstance(robot, SafeRobot):
        return listener

    def hear(tick: Tick) -> None:
        step = replace(tick.step, command=robot.limited(tick.step.command))
        listener(replace(tick, step=step))

    return hear


def _timed_report(
    report: Callable[[Path, float, Ending], Result[Summary]],
    folder: Path,
    ending: Ending,
    started_s: float,
) -> Result[Summary]:
    """The wall time takes in the scoring, the pictures and the page."""
    try:
        result = report(folder, 0.0, ending)
        wall_time_s = round(time.perf_counter() - started_s, 2)
        summary = result.summary.model_copy(update={"wall_time_s": wall_time_s})
        write_summary(folder, summary)
    except InputError as error:
        if ending.completed:
            raise
        raise RobotFault(f"{ending.reason}. There is no report: {error}") from error
    except OSError as error:
        raise RobotFault(
            f"{ending.reason}. The report cannot be written ({error.filename or folder}: "
            f"{error.strerror}); fix that and run: aquatwin report {folder}"
        ) from error
    return replace(result, summary=summary)


def scene_publisher(scenario: Scenario, robot: Robot) -> ScenePublisher:
    pen, camera = scenario.told_pen, scenario.told_camera
    if isinstance(robot, Embodied):
        return ScenePublisher(TwinStage(robot, pen), robot.body, camera, scenario.camera_in_body)
    return ScenePublisher(FieldStage(pen), scenario.build_body(), camera, scenario.camera_in_body)


def detector_worker(scenario: Scenario, robot: Robot) -> DetectorWorker | None:
    settings = scenario.detector
    if (detector := settings.build()) is None:
        return None
    delay_s = settings.delay_s if isinstance(robot, Twin) else None
    return DetectorWorker(detector, settings.rate_hz, delay_s)


def folders_for(scenarios: Sequence[Scenario], parent: Path) -> list[Path]:
    """A sub-folder for each scenario, named after it, and numbered where names repeat."""
    names = [folder_name(scenario.name) for scenario in scenarios]
    repeated = len({name.casefold() for name in names}) < len(names)
    return [parent / (f"{n}-{name}" if repeated else name) for n, name in enumerate(names, 1)]

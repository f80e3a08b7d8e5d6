"""The species that was seen, and whether the water suits it."""

from collections.abc import Iterator, Sequence

from aquatwin.core.arrays import Image
from aquatwin.core.fish import HabitatCheck, SpeciesSighting
from aquatwin.reporting.blocks import (
    Badge,
    Banner,
    Block,
    Content,
    Fact,
    Facts,
    Heading,
    Picture,
    Pictures,
    Table,
    Tone,
)
from aquatwin.reporting.drawing import AMBER, GREEN, draw_box
from aquatwin.reporting.fish.samples import LABELS
from aquatwin.reporting.glossary import term
from aquatwin.reporting.recording.recorded_run import RecordedRun
from aquatwin.reporting.wording import clock, spelt_out

VERDICT_TONES: dict[str, Tone] = {
    "suitable": "good",
    "too low": "bad",
    "too high": "bad",
    "unknown": "warning",
}


def habitat_banner(sighting: SpeciesSighting, checks: Sequence[HabitatCheck]) -> Banner:
    species = spelt_out(sighting.species)
    detail = " ".join(f"{term(check.quantity).words}: {check.verdict}." for check in checks)
    tones = {VERDICT_TONES[check.verdict] for check in checks}
    if "bad" in tones:
        return Banner("bad", f"{species}: the water does not suit them", detail)
    if "warning" in tones or len(checks) < len(LABELS):
        return Banner("warning", f"{species}: the water could not be fully judged", detail)
    return Banner("good", f"{species}: the water suits them", detail)


def habitat_blocks(run: RecordedRun) -> Iterator[Block]:
    for sighting in run.found(SpeciesSighting):
        yield Heading("Habitat")
        share = f"{sighting.share:.0%} of the detections"
        band = Fact("Prefers depths of", "{:g} to {:g} m".format(*sighting.depth_band_m))
        yield Facts([Fact("Species", spelt_out(sighting.species), share), band])
        rows = [_check_row(check) for check in run.found(HabitatCheck)]
        yield Table(("At that depth", "Measured", "Suits them", "Result"), rows)
        if run.recording is not None:
            picture = marked_school(run.recording.picture(sighting.time_s), sighting)
            yield Pictures([Picture.of(picture, "The school", f"At {clock(sighting.time_s)}.")])


def marked_school(frame: Image, sighting: SpeciesSighting) -> Image:
    """Only a fish that was taken for another species is named, or labels would hide the school."""
    canvas = frame.copy()
    for found in sighting.detections:
        other = "" if found.label == sighting.species else spelt_out(found.label)
        draw_box(canvas, found.box, AMBER if other else GREEN, other)
    return canvas


def _check_row(check: HabitatCheck) -> tuple[Content, ...]:
    quantity, (low, high) = term(check.quantity), check.limits
    return (
        quantity.words,
        quantity.figure(None if check.verdict == "unknown" else check.value),
        f"{low:g} to {quantity.figure(high)}",
        Badge(check.verdict, VERDICT_TONES[check.verdict]),
    )

"""How each kind of fish is built and marked.

Lengths are shares of the fish's total length, and places count from its snout. All are assumed,
from each species' usual description.
"""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from aquatwin.core.arrays import Floats

SpeciesName = Literal[
    "atlantic_salmon", "sea_bass", "sea_bream", "nile_tilapia", "common_carp", "silver_carp"
]
Colour: TypeAlias = tuple[float, float, float]  # sRGB in air, 0 to 255

TAIL_ROOT = 0.82  # where the body is slimmest


class Fin(NamedTuple):
    start: float
    end: float
    height: float
    peak: float = 0.25  # how far along the fin it is highest


@dataclass(frozen=True)
class Build:
    depth: float  # from back to belly
    width: float
    deepest_at: float
    snout: float  # 0.5 is blunt, 1 is pointed
    hump: float  # how much more the back arches than the belly
    tail_root_depth: float
    tail_span: float
    tail_fork: float  # the depth of the notch; a rounded tail's is negative
    back_fins: tuple[Fin, ...]
    anal_fin: Fin
    head: float = 0.21
    eye_height: float = 0.3  # above the midline, as a share of the way to the back
    serpentine: bool = False  # the whole body waves, and not just the tail

    def outline(self, places: Floats) -> tuple[Floats, Floats]:
        """The body's midline (positive down) and half its depth, at these places."""
        rising = np.sin(np.pi / 2 * np.clip(places / self.deepest_at, 0, 1)) ** self.snout
        aft = np.clip((places - self.deepest_at) / (TAIL_ROOT - self.deepest_at), 0, 1)
        falling = np.cos(np.pi / 2 * aft**1.25) ** 2
        full = (self.depth - self.tail_root_depth) * falling / 2
        return -self.hump * rising * full, rising * (full + self.tail_root_depth / 2)


@dataclass(frozen=True)
class Markings:
    back: Colour
    flank: Colour
    belly: Colour
    fins: Colour
    scale_size: float = 0.016
    scale_contrast: float = 0.15
    spots: int = 0
    bars: int = 0  # upright
    stripes: int = 0  # lengthwise
    gill_spot: float = 0.0  # its radius
    gloss: float = 0.6


@dataclass(frozen=True)
class Species:
    name: str
    length_m: float  # of a grown, farmed one
    build: Build
    markings: Markings


_SALMON = Species(
    "atlantic_salmon",
    0.65,
    Build(
        depth=0.19, width=0.10, deepest_at=0.42, snout=0.72, hump=0.0,
        tail_root_depth=0.062, tail_span=0.21, tail_fork=0.035,
        back_fins=(Fin(0.40, 0.52, 0.065), Fin(0.715, 0.745, 0.025, 0.7)),
        anal_fin=Fin(0.66, 0.75, 0.06), head=0.19,
    ),
    Markings(
        back=(55, 75, 85), flank=(195, 203, 208), belly=(238, 238, 235), fins=(80, 88, 95),
        scale_size=0.011, spots=70, gloss=0.9,
    ),
)  # fmt: skip
_SEA_BASS = Species(
    "sea_bass",
    0.38,
    Build(
        depth=0.225, width=0.11, deepest_at=0.38, snout=0.85, hump=0.08,
        tail_root_depth=0.08, tail_span=0.25, tail_fork=0.06,
        back_fins=(Fin(0.30, 0.48, 0.10, 0.35), Fin(0.50, 0.68, 0.08, 0.15)),
        anal_fin=Fin(0.57, 0.70, 0.075), head=0.25,
    ),
    Markings(
        back=(95, 100, 105), flank=(175, 180, 182), belly=(232, 232, 228), fins=(120, 122, 125),
        stripes=1, gill_spot=0.013, gloss=0.8,
    ),
)  # fmt: skip
_SEA_BREAM = Species(
    "sea_bream",
    0.30,
    Build(
        depth=0.36, width=0.11, deepest_at=0.34, snout=0.62, hump=0.25,
        tail_root_depth=0.07, tail_span=0.30, tail_fork=0.10,
        back_fins=(Fin(0.27, 0.73, 0.055, 0.15),), anal_fin=Fin(0.55, 0.73, 0.045), head=0.24,
    ),
    Markings(
        back=(115, 125, 140), flank=(200, 204, 205), belly=(230, 230, 225), fins=(105, 108, 120),
        stripes=11, gill_spot=0.032, gloss=0.9,
    ),
)  # fmt: skip
_TILAPIA = Species(
    "nile_tilapia",
    0.27,
    Build(
        depth=0.33, width=0.13, deepest_at=0.38, snout=0.8, hump=0.15,
        tail_root_depth=0.115, tail_span=0.24, tail_fork=-0.035,
        back_fins=(Fin(0.25, 0.79, 0.11, 0.85),), anal_fin=Fin(0.59, 0.78, 0.11, 0.7), head=0.26,
    ),
    Markings(
        back=(70, 78, 65), flank=(145, 150, 130), belly=(210, 205, 190), fins=(125, 100, 95),
        scale_size=0.022, scale_contrast=0.3, bars=8, gloss=0.3,
    ),
)  # fmt: skip
_COMMON_CARP = Species(
    "common_carp",
    0.50,
    Build(
        depth=0.29, width=0.16, deepest_at=0.38, snout=0.78, hump=0.35,
        tail_root_depth=0.11, tail_span=0.30, tail_fork=0.085,
        back_fins=(Fin(0.38, 0.72, 0.085, 0.1),), anal_fin=Fin(0.64, 0.73, 0.10), head=0.22,
    ),
    Markings(
        back=(75, 62, 38), flank=(190, 150, 80), belly=(228, 205, 150), fins=(150, 90, 55),
        scale_size=0.029, scale_contrast=0.65, gloss=0.5,
    ),
)  # fmt: skip
_SILVER_CARP = Species(
    "silver_carp",
    0.60,
    Build(
        depth=0.27, width=0.12, deepest_at=0.43, snout=0.58, hump=-0.22,
        tail_root_depth=0.085, tail_span=0.33, tail_fork=0.115,
        back_fins=(Fin(0.44, 0.54, 0.12),), anal_fin=Fin(0.61, 0.76, 0.075, 0.15),
        head=0.26, eye_height=-0.3,
    ),
    Markings(
        back=(125, 138, 120), flank=(218, 222, 215), belly=(240, 240, 236), fins=(165, 165, 150),
        scale_size=0.008, scale_contrast=0.06, gloss=0.7,
    ),
)  # fmt: skip

EEL = Species(
    "eel",
    0.70,
    Build(
        depth=0.06, width=0.05, deepest_at=0.25, snout=0.5, hump=0.0,
        tail_root_depth=0.045, tail_span=0.07, tail_fork=-0.05,
        back_fins=(Fin(0.33, 0.92, 0.02, 0.8),), anal_fin=Fin(0.48, 0.92, 0.018, 0.8),
        head=0.11, serpentine=True,
    ),
    Markings(
        back=(50, 52, 38), flank=(105, 100, 65), belly=(200, 195, 160), fins=(75, 72, 55),
        scale_contrast=0.0, gloss=0.5,
    ),
)  # fmt: skip

SPECIES = {
    species.name: species
    for species in (_SALMON, _SEA_BASS, _SEA_BREAM, _TILAPIA, _COMMON_CARP, _SILVER_CARP)
}


def slimmed(species: Species, rng: np.random.Generator) -> Species:
    """As lean and plain as a wild trout or salmon, with its fins folded."""
    old, share = species.build, min(rng.uniform(0.13, 0.21) / species.build.depth, 1)
    build = replace(
        old,
        depth=old.depth * share,
        width=old.width * share**0.5,
        tail_root_depth=old.tail_root_depth * share,
        tail_span=rng.uniform(0.12, 0.2),
        back_fins=tuple(fin._replace(height=fin.height * share) for fin in old.back_fins),
        anal_fin=old.anal_fin._replace(height=old.anal_fin.height * share),
    )
    marks, plainness = species.markings, rng.uniform(0, 0.85)
    grey = np.mean(marks.flank) * rng.uniform(0.8, 1.3)
    back, flank, belly, fins = (
        tuple(np.clip(plainness * grey + (1 - plainness) * np.array(colour), 0, 255))
        for colour in (marks.back, marks.flank, marks.belly, marks.fins)
    )
    markings = replace(marks, back=back, flank=flank, belly=belly, fins=fins, scale_size=0.011)
    return replace(species, build=build, markings=markings)


def invented_species(rng: np.random.Generator, name: str) -> Species:
    """A plausible fish of no known kind, for a detector that has to find any fish."""
    known = list(SPECIES.values())
    shaped, finned, marked = (known[index] for index in rng.integers(len(known), size=3))
    fullness, fin_size = rng.uniform(0.72, 1.2), rng.uniform(0.3, 1.1)  # fins fold at speed
    build = replace(
        shaped.build,
        depth=shaped.build.depth * fullness,
        snout=rng.uniform(0.55, 0.95),
        tail_root_depth=shaped.build.tail_root_depth * fullness,
        tail_span=shaped.build.tail_span * rng.uniform(0.7, 1.05),
        tail_fork=finned.build.tail_fork * rng.uniform(0.3, 1),
        back_fins=tuple(f._replace(height=f.height * fin_size) for f in finned.build.back_fins),
    )
    tint = rng.uniform(0.4, 1.15) * np.exp(rng.normal(0, 0.07, 3))
    old = marked.markings
    back, flank, belly, fins = (
        tuple(np.clip(tint * colour * rng.uniform(0.8, 1.25), 0, 255))
        for colour in (old.back, old.flank, old.belly, old.fins)
    )
    counts = rng.integers((20, 4, 1), (200, 12, 9)) * (rng.random(3) < (0.35, 0.15, 0.2))
    spots, bars, stripes = counts.tolist()
    markings = replace(
        old, back=back, flank=flank, belly=belly, fins=fins, spots=spots, bars=bars, stripes=stripes
    )
    return Species(name, shaped.length_m, build, markings)


def wild_species(rng: np.random.Generator, name: str) -> Species:
    """An invented fish of a river: slim or deep, and from nearly black to plain silver."""
    species = invented_species(rng, name)
    species = slimmed(species, rng) if rng.random() < 0.45 else species
    old, plainness = species.markings, rng.choice([0, rng.random()])
    plain = rng.uniform(30, 255) * np.array([1, rng.uniform(0.8, 1), rng.uniform(0.6, 1)])
    back, flank, belly, fins = (
        tuple(plainness * plain + (1 - plainness) * np.array(colour))
        for colour in (old.back, old.flank, old.belly, old.fins)
    )
    markings = replace(old, back=back, flank=flank, belly=belly, fins=fins)
    return replace(species, length_m=rng.uniform(0.14, 0.6), markings=markings)

"""Live fish, and other animals that swim."""

from aquatwin.sim.wildlife.body import Fish, Stroke
from aquatwin.sim.wildlife.school import School, SchoolSettings
from aquatwin.sim.wildlife.species import SPECIES, Species, SpeciesName, invented_species, slimmed

__all__ = [
    "SPECIES",
    "Fish",
    "School",
    "SchoolSettings",
    "Species",
    "SpeciesName",
    "Stroke",
    "invented_species",
    "slimmed",
]

"""What every pen shows that a single picture takes for a defect: its gear, and its upper edge."""

from aquatwin.core.arrays import Image
from aquatwin.core.pen import PenLayout
from aquatwin.missions.inspector.defects.sighting import DefectFrame, DefectSighting
from aquatwin.perception.mesh.continuity import mesh_autocorrelation
from aquatwin.perception.mesh.reading import MeshReading

# Each reach allows for the error of a place.
TOP_EDGE_M = 0.12
SINKERS_M = (-0.15, 1.0)  # past the wall's foot: from inside, they show through the bottom
CENTRE_PLATE_M = 0.75  # from the middle of the bottom
THROUGH_MESH = 0.45  # rendered sinkers give about 1, and bags that hide the twine about 0
TEAR_SHARE = 0.25  # of the picture's diagonal: one this large may be why the frame has no place


def is_clutter(
    sighting: DefectSighting, frame: DefectFrame, image: Image, mesh: MeshReading, pen: PenLayout
) -> bool:
    """A frame with no place adds nothing to the map, so its netting is judged in another."""
    if (place := sighting.place) is None:
        return max(sighting.box.width, sighting.box.height) < TEAR_SHARE * frame.diagonal_px
    if sighting.kind == "hole":
        return place.depth_m < TOP_EDGE_M and not sighting.in_picture.whole
    if pen.bottom_m and pen.length_m - place.depth_m < CENTRE_PLATE_M:
        return True
    at_the_foot = SINKERS_M[0] < place.depth_m - pen.depth_m < SINKERS_M[1]
    return at_the_foot and mesh_autocorrelation(image, mesh, sighting.box) > THROUGH_MESH

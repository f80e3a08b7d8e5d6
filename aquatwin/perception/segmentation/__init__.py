"""The state of a net in one picture, from a segmentation network and the mesh's geometry."""

DEFAULT_SEGMENTER = "net-segmenter"

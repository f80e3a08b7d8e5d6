"""Where on a pen the camera is."""

"""Where on a net the camera is: one filter on a model of the surface, and a smoother."""

"""Video files and stills: finding, reading and writing them."""

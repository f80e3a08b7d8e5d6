"""From sightings to defects: data association, landmarks, and the map that holds them."""

"""The twin as the physics of ArduSub's own software-in-the-loop build (SITL)."""

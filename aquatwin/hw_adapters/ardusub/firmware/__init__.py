"""ArduSub 4.5 as the emulator models it. Nothing here is shared with the adapter."""

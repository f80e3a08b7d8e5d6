"""ArduSub vehicles, such as the BlueROV2, over MAVLink."""

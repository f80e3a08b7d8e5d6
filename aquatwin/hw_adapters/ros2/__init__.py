"""Any ROV that is a ROS 2 robot, spoken to over DDS with no ROS installed."""

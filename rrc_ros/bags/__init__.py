"""Reading and writing bags and logs, with no ROS."""

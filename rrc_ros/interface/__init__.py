"""The graph's topics, and conversions to and from its messages. It needs no ROS."""

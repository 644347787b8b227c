"""Line up a system's words with the gold's."""

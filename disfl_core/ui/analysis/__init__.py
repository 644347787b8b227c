"""The parts of the Error analysis page."""

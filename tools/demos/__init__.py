"""Demonstrations in the simulator, taught by scripted coaches over the real link."""

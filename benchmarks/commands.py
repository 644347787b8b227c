"""Run `disfl` as a user does, and measure it."""

import subprocess
import sys
from pathlib import Path

DISFL = Path(sys.executable).with_name("disfl")
# Started from here, a command would inherit this process's peak memory.
_WEIGH = (
    "import resource, subprocess, sys, time; began = time.perf_counter(); "
    "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True); "
    "print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def run(*arguments: object, given: str = "") -> tuple[float, float]:
    """The seconds and the peak memory in GB of one whole command."""
    command = [sys.executable, "-c", _WEIGH, DISFL, *map(str, arguments)]
    seconds, memory = map(float, subprocess.check_output(command, input=given.encode()).split())
    return seconds, memory / (1e9 if sys.platform == "darwin" else 1e6)

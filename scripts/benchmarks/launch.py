"""Runs a command, and writes its CPU time and peak memory to a file as JSON.

A process's peak starts at that of its parent. So commands are started from here, where little is imported.
"""

import json
import resource
import subprocess
import sys

MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024

if __name__ == "__main__":
    _, usage_file, *command = sys.argv
    try:
        status = subprocess.call(command)
    except OSError as error:
        sys.exit(f"cannot run {command[0]}: {error.strerror}")
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    with open(usage_file, "w") as file:
        json.dump([usage.ru_utime + usage.ru_stime, usage.ru_maxrss * MAXRSS_UNIT], file)
    sys.exit(status)

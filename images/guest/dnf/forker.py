"""Loads dnf once, then runs each job on standard input in a forked process and prints that process's id.

Given a script, it has that one do the loading, for another tool.
"""

import importlib
import json
import os
import runpy
import sys
from typing import Any

PRELOADED = ["dnf", "dnf.cli.main", "dnf.cli.cli", "dnf.cli.output", "dnf.yum.rpmtrans", "dnfpluginscore"]


def become(job: Any) -> None:
    os.setsid()
    append = os.O_WRONLY | os.O_CREAT | os.O_APPEND
    for number, name, flags in [(1, "stdout", append), (2, "stderr", append), (0, "stdin", os.O_RDONLY)]:
        opened = os.open(job[name], flags, 0o644)
        os.dup2(opened, number)
        os.close(opened)
    os.chdir(job["cwd"])
    os.environ.clear()
    os.environ.update(job["environment"])
    sys.argv = job["words"]
    runpy.run_path(sys.argv[0], run_name="__main__")


def main() -> None:
    for script in sys.argv[1:]:
        runpy.run_path(script)
    for module in [] if sys.argv[1:] else PRELOADED:
        try:
            importlib.import_module(module)
        except ImportError:
            pass  # dnf will say so itself, if it needs the module.
    for line in sys.stdin:
        if os.fork() == 0:
            # Forked twice, the job becomes a child of the server.
            worker = os.fork()
            if worker == 0:
                become(json.loads(line))
                return
            os.write(1, b"%d\n" % worker)
            os._exit(0)
        os.wait()


main()

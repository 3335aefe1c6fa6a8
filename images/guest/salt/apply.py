"""`state.apply`, with hooks. Usage: apply.py JOB. Run by a forker, it only loads what every run would."""

import importlib
import os
import sys

sys.dont_write_bytecode = True
sys.path[:0] = [os.path.dirname(__file__), "/usr/lib/pkgdrill-salt"]
minion = importlib.import_module("minion")

if __name__ == "__main__":
    minion.apply(sys.argv[1])
else:
    minion.warm()

"""The tests run in two processes, whose thread pools would spin against each other."""

import os

os.environ.setdefault("OMP_NUM_THREADS", "1")

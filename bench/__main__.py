"""Run every benchmark on one thread. Arguments go to pytest."""

import os
import sys
from pathlib import Path

import pytest

# Before NumPy loads: equal threads, and OpenBLAS free to pick its best kernels.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(name, None)

options = ["-q", "-o", "python_files=bench_*.py", "-o", "filterwarnings=", "--benchmark-quiet"]
sys.exit(pytest.main([str(Path(__file__).parent), *options, *sys.argv[1:]]))

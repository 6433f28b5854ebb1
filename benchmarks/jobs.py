"""The default `recallab power` on one worker and on two, from start to exit. Needs two idle cores.

Usage: python benchmarks/jobs.py
"""

import subprocess
import sys
import tempfile
import time

if __name__ == "__main__":
    seconds, results = {}, {}
    for workers in ("1", "2"):
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            command = [sys.executable, "-m", "recallab", "power", "--json", "--workers", workers]
            results[workers] = subprocess.check_output(command, cwd=folder)
            seconds[workers] = time.perf_counter() - start
        print(f"--workers {workers}: {seconds[workers]:.1f} s")
    same = results["1"] == results["2"]
    print(f"Speed-up {seconds['1'] / seconds['2']:.2f}; same results: {same}")

"""Times one job of a peer file as run.lua times ours. Prints the seconds and the job's value.

usage: time_peer.py FILE JOB
"""
import runpy
import statistics
import sys
import time

job = runpy.run_path(sys.argv[1])["JOBS"][sys.argv[2]]()
times = []
while len(times) < 3 or (sum(times) < 1 and len(times) < 1000):
    start = time.perf_counter()
    value = job()
    times.append(time.perf_counter() - start)
print(statistics.median(times), float(value) if isinstance(value, (int, float)) else "nan")

#!/usr/bin/env python3
"""Measures what watching for hangs costs, and how soon a deadlock is reported. Needs a GPU."""

import argparse
import json
import re
import shlex
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

SOURCE = Path(__file__).with_suffix(".cu")
RUNS = 3


def output_of(command: list[str]) -> str:
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=True)
    return done.stdout + done.stderr


def kernel_times(command: list[str]) -> dict[str, float]:
    """The median, over the runs, of the milliseconds that the program prints for each kernel."""
    times: dict[str, list[float]] = {}
    for _ in range(RUNS):
        output = output_of(command)
        counts = re.findall(r'"kernels_(?:launched|watched)": (\d+)', output)
        if len(set(counts)) > 1 or "0" in counts:
            raise SystemExit(f"not every kernel was watched:\n{output}")
        for name, value in re.findall(r"^(\w+) ([\d.]+)$", output, re.MULTILINE):
            times.setdefault(name, []).append(float(value))
    return {name: statistics.median(values) for name, values in times.items()}


def print_costs(program: str, watch: list[str]) -> None:
    native = kernel_times([program])
    watched = kernel_times([*watch, shlex.quote(program)])
    print("| kernel | native, ms | watched, ms | ratio |\n|---|---|---|---|")
    for name, own in native.items():
        print(f"| `{name}` | {own:.3f} | {watched[name]:.3f} | {watched[name] / own:.2f} |")
    mean = statistics.geometric_mean(watched[name] / own for name, own in native.items())
    print(f"| geometric mean | | | {mean:.2f} |\n")


def seconds_to_report(command: list[str]) -> float:
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    end = time.monotonic()
    launch = re.search(r"^launch ([\d.]+)$", done.stderr, re.MULTILINE)
    if not launch or "dynamic-hang" not in done.stdout:
        raise SystemExit(f"the deadlock was not reported:\n{done.stderr}")
    return end - float(launch[1])


def print_delays(program: str, watch: list[str]) -> None:
    print("| blocks of 1,024 threads | longest time to the report, s |\n|---|---|")
    for blocks in (1, 4096):
        command = [*watch, shlex.join([program, str(blocks)])]
        print(f"| {blocks} | {max(seconds_to_report(command) for _ in range(RUNS)):.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--verifier", default="build/cudalint-verify")
    parser.add_argument("--arch", default="sm_90", help="the GPU's architecture")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        program, findings = f"{folder}/hang_watch", Path(folder, "findings.json")
        output_of(["nvcc", "-lineinfo", f"-arch={options.arch}", "-o", program, str(SOURCE)])
        findings.write_text(json.dumps({"version": 1, "findings": []}))
        watch = [options.verifier, "--findings", str(findings), "--backend", "gpu"]
        watch += ["--format", "json", "--all", "--ignore", "dynamic-race", "--run"]
        print_costs(program, watch)
        print_delays(program, watch)


if __name__ == "__main__":
    main()

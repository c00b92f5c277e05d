"""Times the simulator, and prints the figures of docs/simulator.md.

Usage: python3 bench/simulator.py BUILD_DIR [PROGRAM.cu...]
Each program that is named is verified, and its runs are held against the time that nvcc takes.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TOOL = Path(sys.argv[1]).resolve() / "cudalint"
KERNELS = Path(__file__).with_suffix(".cu")
REPEATS = 3


def simulate(*words: str | Path) -> tuple[int, float]:
    command = [TOOL, "verify", "--backend=sim", "--all", "--format=json", *words]
    run = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)["run"]
    return run["instructions"], run["seconds"]


def rate(kernel: str, *options: str) -> float:
    runs = [simulate(KERNELS, "--seed=1", "--args", kernel, *options) for _ in range(REPEATS)]
    return sorted(count / seconds / 1e6 for count, seconds in runs)[REPEATS // 2]


def build_time(program: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        mode = [] if "main(" in Path(program).read_text() else ["-c"]
        command = ["nvcc", *mode, "-o", f"{folder}/a", program]
        subprocess.run(command, capture_output=True, check=True)
        return time.perf_counter() - began


def label(program: str, name: str) -> list[str]:
    lines = Path(program).read_text().splitlines()
    return [line.split(":", 1)[1].strip() for line in lines if line.startswith(f"// {name}:")]


def main() -> None:
    print("| kernel | M instructions/s | with every access watched |")
    for kernel in ("hash", "product", "stream", "reduction"):
        print(f"| {kernel} | {rate(kernel, '--ignore=dynamic-race'):.0f} | {rate(kernel):.0f} |")
    print("| program | all simulated runs | nvcc |")
    for program in sys.argv[2:]:
        arguments = [word for text in label(program, "args") for word in ("--args", text)]
        try:
            built = build_time(program)
        except subprocess.CalledProcessError:
            print(f"| {Path(program).name} | nvcc does not build it |")
            continue
        print(
            f"| {Path(program).name} | {simulate(program, *arguments)[1]:.2f} s | {built:.2f} s |"
        )


main()

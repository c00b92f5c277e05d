"""Times the simulator, and prints the figures of docs/simulator.md.

Usage: python3 bench/simulator.py BUILD_DIR... [PROGRAM.cu...]
Each program that is named is verified, and its runs are held against the time that nvcc takes.
"""

import itertools
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TOOLS = [Path(word).resolve() / "cudalint" for word in sys.argv[1:] if Path(word).is_dir()]
PROGRAMS = [word for word in sys.argv[1:] if not Path(word).is_dir()]
KERNELS = Path(__file__).with_suffix(".cu")
REPEATS = 3


def simulate(tool: Path, *words: str | Path) -> tuple[int, float]:
    command = [tool, "verify", "--backend=sim", "--all", "--format=json", *words]
    run = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)["run"]
    return run["instructions"], run["seconds"]


def rate(tool: Path, kernel: str, *options: str) -> float:
    words = "--seed=1", "--args", kernel, *options
    runs = [simulate(tool, KERNELS, *words) for _ in range(REPEATS)]
    return sorted(count / seconds / 1e6 for count, seconds in runs)[REPEATS // 2]


def print_scale() -> None:
    """The product at ten times the work, and as a plain loop on the CPU."""
    words = "--seed=1", "-j1", "--args", "product"
    larger = simulate(TOOLS[0], KERNELS, *words, "--timeout=600", "--", "-DSIDE=560")[1]
    largest = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024
    print(f"ten times the product: {larger:.1f} s; the largest process: {largest} MiB")
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["nvcc", "-O2", "-o", f"{folder}/a", KERNELS], check=True)
        native = float(subprocess.check_output([f"{folder}/a", "host"]))
    print(f"the product: {simulate(TOOLS[0], KERNELS, *words)[1] / native:.0f} times a CPU loop")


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
    print_scale()
    print("| build | kernel | cores | M instructions/s | with every access watched |")
    for kernel, tool, cores in itertools.product(
        ("hash", "product", "stream", "reduction"), TOOLS, (1, 2)
    ):
        jobs = f"-j{cores}"
        rates = rate(tool, kernel, jobs, "--ignore=dynamic-race"), rate(tool, kernel, jobs)
        print(f"| {tool.parent} | {kernel} | {cores} | {rates[0]:.0f} | {rates[1]:.0f} |")
    print("| program | all simulated runs | nvcc |")
    for program in PROGRAMS:
        arguments = [word for text in label(program, "args") for word in ("--args", text)]
        try:
            built = build_time(program)
        except subprocess.CalledProcessError:
            print(f"| {Path(program).name} | nvcc does not build it |")
            continue
        seconds = simulate(TOOLS[0], program, *arguments)[1]
        print(f"| {Path(program).name} | {seconds:.2f} s | {built:.2f} s |")


main()

"""Times cudalint beside nvcc and clang-tidy, and prints the tables of docs/speed.md.

Usage: python3 bench/lint_speed.py BUILD_DIR [REPEATS [LIST]]
Each line of LIST is a folder, a file in it, and nvcc's flags. Those files are timed instead, and
an empty line is added to each and taken away again.
"""

import os
import re
import resource
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

KERNEL = """
__global__ void add_{n}(int *lock, float *sum, const float *in, int count) {{
  __shared__ float part[256];
  float own = 0;
  for (int i = blockIdx.x * 256 + threadIdx.x; i < count; i += gridDim.x * 256) own += in[i];
  part[threadIdx.x] = own;
  __syncthreads();
  for (int step = 128; step; step /= 2) {{
    if (threadIdx.x < step) part[threadIdx.x] += part[threadIdx.x + step];
    __syncthreads();
  }}
  if (threadIdx.x == 0) {{
    while (atomicCAS(lock, 0, 1)) {{}}
    __threadfence();
    *sum += part[0];
    __threadfence();
    atomicExch(lock, 0);
  }}
}}
void run_{n}(int *lock, float *sum, const float *in, int count) {{
  add_{n}<<<(count + 255) / 256, 256>>>(lock, sum, in, count);
}}
"""
OPENINGS = {
    "the runtime alone": "#include <cuda_runtime.h>\n#include <cstdio>\n",
    "cooperative groups, libcu++": """#include <cooperative_groups.h>
#include <cuda/atomic>
__global__ void count(int *total) {
  auto block = cooperative_groups::this_thread_block();
  block.sync();
  if (block.thread_rank() == 0) cuda::atomic_ref<int, cuda::thread_scope_device>(*total) += 1;
}
""",
    "CUB, Thrust": """#include <cub/cub.cuh>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
__global__ void total(const int *in, int *out) {
  __shared__ cub::BlockReduce<int, 128>::TempStorage storage;
  int sum = cub::BlockReduce<int, 128>(storage).Sum(in[threadIdx.x]);
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}
int on_host(thrust::device_vector<int> &in) { return thrust::reduce(in.begin(), in.end()); }
""",
}


class Bench:
    def __init__(self, tool: Path, folder: Path, repeats: int) -> None:
        self.source = folder / "sample.cu"
        self.folder = folder
        self.cache = folder / "cache"
        self.lint = [str(tool), "--strict", "--print-times", str(self.source)]
        self.repeats = repeats
        self.remarks = ""

    def write(self, opening: str, kernels: int) -> None:
        self.source.write_text(opening + "".join(KERNEL.format(n=n) for n in range(kernels)))

    def edit(self) -> None:
        self.source.write_bytes(self.source.read_bytes() + b"\n")

    def empty_cache(self) -> None:
        shutil.rmtree(self.cache, ignore_errors=True)

    def seconds(self, command: list[str], prepare: Callable[[], None] = lambda: None) -> float:
        times = []
        for _ in range(self.repeats):
            prepare()
            began = time.perf_counter()
            done = subprocess.run(
                command,
                env={**os.environ, "XDG_CACHE_HOME": str(self.cache)},
                cwd=self.folder,
                capture_output=True,
                text=True,
                check=False,
            )
            times.append(time.perf_counter() - began)
            if done.returncode > (command[0] == self.lint[0]):
                sys.exit(done.stderr)
            self.remarks = done.stderr
        return statistics.median(times)

    def figure(self, name: str) -> float:
        (number,) = re.findall(rf"{name} ([\d.]+)", self.remarks)
        return float(number)


def clang_tidy(source: Path) -> list[str]:
    toolkit = Path(shutil.which("nvcc") or "nvcc").resolve().parent.parent
    flags = "-xcuda --cuda-device-only --cuda-gpu-arch=sm_90 -nocudalib -fgpu-rdc -std=c++17 -w"
    version = "-Xclang -target-sdk-version=13.0"
    paths = [f"--cuda-path={toolkit}", f"-isystem{toolkit}/include/cccl"]
    checks = "--checks=-*,bugprone-*"
    return ["clang-tidy-22", checks, str(source), "--", *flags.split(), *version.split(), *paths]


def compare(bench: Bench, name: str, opening: str) -> None:
    bench.write(opening, 3)
    nvcc = bench.seconds(["nvcc", "-arch=sm_90", "-c", str(bench.source)])
    tidy = bench.seconds(clang_tidy(bench.source))
    cold = bench.seconds(bench.lint, bench.empty_cache)
    share, memory = bench.figure("analysis") / cold, bench.figure("worker")
    runs = (tidy, cold, bench.seconds(bench.lint, bench.edit), bench.seconds(bench.lint))
    deep = bench.seconds([*bench.lint, "--deep"], bench.edit) / nvcc
    ratios = " | ".join(f"{nvcc / seconds:.1f}" for seconds in runs)
    print(f"| {name} | {nvcc:.1f} s | {ratios} | {share:.0%} | {memory:.0f} MiB | {deep:.2f} |")


def compare_real(bench: Bench, line: str) -> tuple[float, float]:
    folder, name, *flags = shlex.split(line)
    bench.folder, bench.source = Path(folder), Path(folder, name)
    bench.lint = [bench.lint[0], name, "--", *flags]
    original = bench.source.read_bytes()
    nvcc = bench.seconds(["nvcc", "-c", "-o", f"{bench.cache}.o", name, *flags])
    cold = nvcc / bench.seconds(bench.lint, bench.empty_cache)
    try:
        bench.seconds(bench.lint, bench.edit)  # The first edit makes the precompiled header.
        edited = nvcc / bench.seconds(bench.lint, bench.edit)
    finally:
        bench.source.write_bytes(original)
    print(f"| {bench.source.name} | {nvcc:.1f} s | {cold:.1f} | {edited:.1f} |", flush=True)
    return cold, edited


def main() -> None:
    repeats = int(sys.argv[2]) if len(sys.argv) > 2 else 3
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(sys.argv[1]).resolve() / "cudalint", Path(folder), repeats)
        if len(sys.argv) > 3:
            rows = [compare_real(bench, row) for row in Path(sys.argv[3]).read_text().splitlines()]
            cold, edited = map(statistics.geometric_mean, zip(*rows, strict=True))
            print(f"| geometric mean | | {cold:.1f} | {edited:.1f} |")
            return
        print(
            "| file | nvcc | clang-tidy | empty | edited | unchanged | analysis | worker | deep |"
        )
        for name, opening in OPENINGS.items():
            compare(bench, name, opening)
        largest = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
        print(f"the largest process, nvcc's and clang-tidy's too: {largest // 1024} MiB")
        bench.write("", 1)
        bench.seconds(bench.lint)
        for kernels in (30, 300):
            bench.write("", kernels)
            seconds = bench.seconds(bench.lint, bench.edit)
            print(f"{kernels} kernels: {seconds:.2f} s, {bench.figure('worker'):.0f} MiB")


main()

"""--deep: made-up launches in the simulator."""

import json
import shlex
import unittest

from tests.support import BUILD, TOOL, InFolder, needs_nvcc

# The instant tier does not follow a function pointer in memory.
HIDDEN = """__device__ float mirror(const float *cells) { return cells[127 - threadIdx.x]; }
__device__ float (*volatile partner)(const float *) = mirror;
__global__ void __launch_bounds__(128) flip(float *v) {
  __shared__ float cells[128];
  v += blockIdx.x * 128;
  cells[threadIdx.x] = v[threadIdx.x];
  %s
  v[threadIdx.x] = partner(cells);
}
"""
SCATTER = """__global__ void scatter(const int *to, float *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[to[i]] = i;
}
"""
LATER_WARP = """__global__ void restart(int *rows, int *out) {
  int *row = rows + blockIdx.x * 128;
  out[blockIdx.x * 1024 + threadIdx.x] = row[100];
  __syncwarp();
  if (threadIdx.x >= 96 && threadIdx.x < 128) row[threadIdx.x] = 0;
}
"""
LACKING = {
    "narrow reals": (
        "100a",
        """unsigned short scale;
        asm("cvt.rp.satfinite.ue8m0x2.f32 %0, %1, %1;" : "=h"(scale) : "f"(v[threadIdx.x]));
        cells[threadIdx.x] += scale;""",
    ),
    "sparse product": (
        "90",
        """int sum = 0;
        asm volatile("mma.sp::ordered_metadata.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16"
            " {%0, %0}, {%0, %0}, {%0, %0}, {%0, %0}, %1, 0;" : "+r"(sum) : "r"(0x44444444));""",
    ),
    "tensor map": (
        "90a",
        """asm volatile("tensormap.replace.tile.global_address.global.b1024.b64 [%0], %0;"
            ::"l"(v));""",
    ),
}
# Each block waits for a turn that only the caller can give it.
TAKES_TURNS = """#include <cuda_pipeline.h>
__device__ void put(int *place, int value) { *place = value; }
__device__ void (*volatile store)(int *, int) = put;
__global__ void __launch_bounds__(64) relay(const volatile int *turn, int *v) {
  __shared__ int cells[64];
  v += blockIdx.x * 64 + threadIdx.x;
  __pipeline_memcpy_async(cells + threadIdx.x, v, 4), __pipeline_commit();
  __pipeline_wait_prior(0);
  while (*turn != blockIdx.x * 12345) {}
  store(v, cells[threadIdx.x] + 1);
}
"""
# The instant tier follows neither the call nor the pointers.
PIPELINE = """#include <cuda_pipeline.h>
__device__ void put(int *place, int value) { *place = value; }
__device__ void (*volatile store)(int *, int) = put;
struct Job { int *v; const int *starts; int tiles; };
__global__ void __launch_bounds__(64) stream(const __grid_constant__ Job job) {
  __shared__ int cells[2][64];
  int *v = job.v + threadIdx.x;
  %s
}
"""
OPTIONAL_TABLE = """const int *starts = job.starts;
  int count = starts ? starts[blockIdx.x + 1] - starts[blockIdx.x] : job.tiles;
  v += blockIdx.x * 64;
  for (int i = 0; i < 2; i++)
    __pipeline_memcpy_async(&cells[i][threadIdx.x], v, 4), __pipeline_commit();
  __pipeline_wait_prior(1);
  for (int i = 4; i < count; i += 64) { %s store(v, cells[i / 4 & 1][threadIdx.x]); }
  __pipeline_wait_prior(0);"""
# The caller gives both pointers or neither.
PAIRED_OPTIONS = """#include <cuda/barrier>
struct Job { const int *source; int *target; };
__device__ void put(int *place, int value) { *place = value; }
__device__ void (*volatile store)(int *, int) = put;
__global__ void __launch_bounds__(64) relay(Job job, int *other) {
  __shared__ uint64_t full;
  __shared__ int cell;
  if (threadIdx.x == 0) cuda::ptx::mbarrier_init(&full, 1);
  __syncthreads();
  if (threadIdx.x == 0 && job.source) cell = *job.source, cuda::ptx::mbarrier_arrive(&full);
  if (threadIdx.x == 0 && !job.source) store(other + blockIdx.x, 0), other[blockIdx.x + 64] = 1;
  if (threadIdx.x == 32 && job.target) {
    while (!cuda::ptx::mbarrier_try_wait_parity(&full, 0)) {}
    store(job.target + blockIdx.x, cell);
  }
}
"""


@needs_nvcc
@unittest.skipUnless((BUILD / "cudalint-verify").exists(), "needs the verifier")
class Deep(InFolder):
    def deep(self, *words):
        return json.loads(self.run_tool("--deep", "--format=json", *words).stdout)

    def test_a_race_that_lint_misses_is_a_confirmed_warning_with_a_replay(self):
        self.assertEqual(self.places(self.write("my file.cu", HIDDEN % "")), [])
        (finding,) = self.deep("my file.cu")["findings"]
        self.assertEqual((finding["rule"], finding["severity"]), ("shared-race", "warning"))
        self.assertEqual(finding["verdict"]["status"], "confirmed")
        replay = self.start(TOOL, *shlex.split(finding["verdict"]["replay"])[1:])
        self.assertEqual(replay.returncode, 1, replay.stderr)

    def test_a_run_closes_the_gaps_of_a_correct_kernel(self):
        report = self.deep(self.write("a.cu", HIDDEN % "__syncthreads();"))
        coverage = report["files"][0]["kernels"][0]["coverage"]
        self.assertEqual(report["findings"], [])
        self.assertEqual((coverage["status"], coverage["engine"]), ("checked", "simulator"))

    def test_a_test_of_the_index_shows_that_there_are_several_warps(self):
        findings = self.deep(self.write("a.cu", LATER_WARP))["findings"]
        self.assertEqual([finding["rule"] for finding in findings], ["global-race"])

    def test_made_up_data_gives_no_alarm(self):
        self.succeed(TOOL, "--deep", self.write("a.cu", SCATTER))

    def test_what_the_simulator_lacks_does_not_end_a_run_on_made_up_values(self):
        for name, (target, code) in LACKING.items():
            with self.subTest(name):
                source = self.write("a.cu", HIDDEN % f"__syncthreads(); {code} __syncthreads();")
                report = self.deep(source, f"-arch=sm_{target}")
                self.assertEqual(report["files"][0]["kernels"][0]["coverage"]["gaps"], [])

    def test_a_pipeline_whose_blocks_never_end_together_is_run_with_one(self):
        report = self.deep(self.write("a.cu", TAKES_TURNS), "-arch=sm_80")
        coverage = report["files"][0]["kernels"][0]["coverage"]
        self.assertEqual(report["findings"], [])
        self.assertEqual((coverage["status"], coverage["engine"]), ("checked", "simulator"))

    def test_arguments_are_steered_towards_code_that_no_run_has_reached(self):
        report = self.deep(self.write("a.cu", PIPELINE % OPTIONAL_TABLE % ""), "-arch=sm_80")
        (finding,) = report["findings"]
        self.assertEqual(finding["rule"], "async-wait")
        self.assertIn("with job.starts = 0", finding["verdict"]["evidence"])
        self.write("a.cu", PIPELINE % OPTIONAL_TABLE % "__pipeline_wait_prior(0);")
        report = self.deep("a.cu", "-arch=sm_80")
        coverage = report["files"][0]["kernels"][0]["coverage"]
        self.assertEqual((report["findings"], coverage["gaps"]), ([], []))

    def test_a_hang_that_needs_a_steered_argument_is_a_gap(self):
        report = self.deep(self.write("a.cu", PAIRED_OPTIONS), "-arch=sm_90")
        gaps = report["files"][0]["kernels"][0]["coverage"]["gaps"]
        self.assertEqual(report["findings"], [])
        self.assertIn("waits for ever", " ".join(gap["message"] for gap in gaps))

    def test_code_that_no_run_reaches_is_a_gap_though_its_call_is_run(self):
        body = HIDDEN.replace("__global__ void __launch_bounds__(128) flip", "__device__ void body")
        rare = "__syncthreads(); if (v[threadIdx.x] == 0.123f)\n v[threadIdx.x + 4096] = 1;"
        kernel = "__global__ void __launch_bounds__(128) flip(float *v) { body(v); }"
        report = self.deep(self.write("a.cu", body % rare + kernel))
        gaps = report["files"][0]["kernels"][0]["coverage"]["gaps"]
        self.assertEqual([(gap["kind"], gap["line"]) for gap in gaps], [("unreached", 8)])

    def test_a_source_that_is_a_link_gets_the_headers_beside_the_link(self):
        self.write("real/a.cu", '#include "flip.cuh"\n')
        self.write("real/flip.cuh", HIDDEN % "__syncthreads();")
        self.write("flip.cuh", HIDDEN % "")
        (self.folder / "a.cu").symlink_to("real/a.cu")
        self.assertEqual([f["rule"] for f in self.deep("a.cu")["findings"]], ["shared-race"])

    def test_a_file_that_nvcc_refuses_is_a_gap(self):
        source = self.write("a.cu", HIDDEN % "" + "int host() { return undeclared; }\n")
        gaps = self.deep(source)["files"][0]["kernels"][0]["coverage"]["gaps"]
        self.assertIn("deep", [gap["kind"] for gap in gaps])

    def test_the_ptx_is_cached_until_the_source_changes(self):
        # nvcc runs the host compiler that this variable names.
        counted = self.folder / self.write(
            "bin/g++", f'#!/bin/sh\necho >> "{self.folder}/builds"\nexec g++ "$@"\n'
        )
        counted.chmod(0o755)
        self.environment["XDG_CACHE_HOME"] = str(self.folder / "cache")
        self.environment["NVCC_CCBIN"] = str(counted)
        self.write("a.cu", HIDDEN % "")
        self.start("touch", "-d", "1 hour ago", "a.cu", counted)
        self.assertEqual(len(self.deep("a.cu")["findings"]), 1)
        builds = self.read("builds")
        self.assertEqual(len(self.deep("a.cu")["findings"]), 1)
        self.assertEqual(self.read("builds"), builds)
        self.write("a.cu", HIDDEN % "__syncthreads();")
        self.assertEqual(self.deep("a.cu")["findings"], [])

    def test_verify_needs_no_launch_for_a_library(self):
        source = self.write("a.cu", (HIDDEN % "").replace("partner(cells)", "mirror(cells)"))
        run = self.run_tool("verify", "--backend=sim", "--format=json", source)
        verdicts = [finding["verdict"]["status"] for finding in json.loads(run.stdout)["findings"]]
        self.assertEqual(verdicts, ["confirmed"])

    def test_it_does_not_go_with_fixes(self):
        self.assert_refused("--deep", "--deep", "--fix", self.write("a.cu", SCATTER))

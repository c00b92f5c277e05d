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

    def test_arithmetic_on_reals_that_the_simulator_lacks_does_not_end_a_run(self):
        narrow = """unsigned short scale;
  asm("cvt.rp.satfinite.ue8m0x2.f32 %0, %1, %1;" : "=h"(scale) : "f"(*v));
  cells[threadIdx.x] += scale;"""
        source = self.write("a.cu", (HIDDEN % narrow).replace("(*v)", "(v[threadIdx.x])"))
        findings = self.deep(source, "-arch=sm_100a")["findings"]
        self.assertEqual([finding["rule"] for finding in findings], ["shared-race"])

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

"""A file among the rest of its project, and the small things of daily use."""

import json
import os
import subprocess

from tests.support import GRID, LOCK, POLL, TOOL, InFolder

TILE = """template <class Policy> __global__ void turn(int *out) {
  __shared__ int cells[Policy::size];
  cells[threadIdx.x] = out[threadIdx.x];
  Policy::between();
  out[threadIdx.x] = cells[Policy::size - 1 - threadIdx.x];
}
"""
USER = """#include "../include/tile.cuh"
struct Plain { static constexpr int size = 64; __device__ static void between() { %s } };
void run(int *out) { turn<Plain><<<1, 64>>>(out); }
"""
RACE = """__global__ void turn(int *out) {
  __shared__ int cells[64];
  cells[threadIdx.x] = out[threadIdx.x]; %s
  out[threadIdx.x] = cells[63 - threadIdx.x]; %s
}
"""


class Everyday(InFolder):
    def setUp(self):
        super().setUp()
        self.git("init")

    def rules(self, *words):
        return [(rule, file) for rule, file, _ in self.places(*words)]

    def test_a_header_is_judged_through_its_includers(self):
        self.write("include/tile.cuh", TILE)
        self.write("src/other.cu", "")
        self.write("src/user.cu", USER % "__syncthreads();" + POLL)
        self.assertEqual(self.rules("include/tile.cuh"), [])
        self.write("src/user.cu", USER % "" + POLL)
        self.assertEqual(self.rules("include/tile.cuh"), [("shared-race", "include/tile.cuh")])

    def test_a_kernel_is_judged_through_launches_in_other_files(self):
        self.write("kernel.cu", GRID)
        self.assertEqual(self.rules("kernel.cu"), [])
        self.write("host.cu", "__global__ void step(int);\nvoid f() { step<<<2, 32>>>(1); }\n")
        self.assertEqual(self.rules("kernel.cu"), [("grid-sync-launch", "host.cu")])

    def test_a_store_that_only_a_lone_block_makes_is_no_race(self):
        source = """__global__ void sum(const int *in, int *parts, int *total, int blocks) {
          if (threadIdx.x) return;
          if (blocks == 1) *total = in[blockIdx.x];
          else parts[blockIdx.x] = in[blockIdx.x];
        }"""
        self.assertEqual(self.rules(self.write("a.cu", source)), [])

    def test_no_path_means_the_project(self):
        self.write("src/a.cu", POLL)
        self.write("docs/empty", "")
        self.assertEqual(self.rules(), [("plain-poll", "src/a.cu")])
        self.folder /= "docs"
        self.assertEqual(self.rules(), [("plain-poll", "../src/a.cu")])

    def test_the_configured_baseline_follows_a_rename_and_no_copy(self):
        self.write("a.cu", POLL)
        self.write(".cudalint.yaml", "baseline: known.json\n")
        self.run_tool("--no-toolkit", "--write-baseline", "known.json")
        self.assertEqual(self.rules(), [])
        self.write("b.cu", POLL)
        self.assertEqual(self.rules(), [("plain-poll", "b.cu")])
        (self.folder / "a.cu").unlink()
        self.assertEqual(self.rules(), [])

    def test_a_suppressed_stretch_ends(self):
        begin, end = (f"// NOLINT{word}(cudalint-plain-poll)\n" for word in ("BEGIN", "END"))
        self.write("a.cu", begin + POLL + end + POLL.replace("wait", "other"))
        self.assertEqual(self.places("a.cu"), [("plain-poll", "a.cu", 7)])

    def test_either_access_of_a_race_takes_a_suppression(self):
        mark = "// cudalint-ignore[shared-race]"
        for marks, count in ((("", ""), 1), ((mark, ""), 0), (("", mark), 0)):
            self.assertEqual(len(self.rules(self.write("a.cu", RACE % marks))), count, marks)

    def test_a_closed_pipe_is_no_crash(self):
        command = [TOOL, "--no-toolkit", "--quiet", self.write("a.cu", POLL)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, cwd=self.folder, **pipes) as tool:
            tool.stdout.close()
            self.assertEqual((tool.stderr.read(), tool.wait()), (b"", 1))

    def test_a_spent_time_limit_makes_the_file_partial(self):
        self.write("a.cu", "".join(LOCK.replace("add", f"add{n}") for n in range(300)))
        (file,) = self.report("--time-limit=0.01", "a.cu")["files"]
        self.assertEqual(file["status"], "partial")
        self.assertIn("--time-limit", file["reason"])
        self.assertEqual(self.report("a.cu")["files"][0]["status"], "complete")

    def test_sarif_beside_another_format(self):
        run = self.run_tool("--no-toolkit", "--sarif", "out.sarif", self.write("a.cu", POLL))
        self.assertIn("[plain-poll]", run.stdout)
        results = json.loads(self.read("out.sarif"))["runs"][0]["results"]
        self.assertEqual([result["ruleId"] for result in results], ["plain-poll"])

    def test_the_cache_knows_what_only_the_host_side_read(self):
        host = "#include HOST\nvoid f() { step<<<2, 32>>>(BOTH); }\n"
        self.write("a.cu", f"{GRID}#ifndef __CUDA_ARCH__\n{host}#endif\n")
        for both, count in ((0, 0), (1, 1), (0, 0)):
            self.write("host.h", f"#define BOTH {both}\n")
            os.utime(self.folder / "host.h", (both, both))  # A fresh file is never cached.
            self.assertEqual(len(self.rules("-j2", '-DHOST="host.h"', "a.cu")), count)

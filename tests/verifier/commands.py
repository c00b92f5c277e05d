"""A project's own tests, in the simulator: `verify --run`, and `verify -p`."""

import ctypes.util
import json

from tests.support import TOOL, InFolder, needs_nvcc, slow
from tests.verifier.support import PROGRAMS

TURN = """__global__ void turn(int *out) {
  __shared__ int cells[64];
  cells[threadIdx.x] = threadIdx.x;
  out[threadIdx.x] = cells[63 - threadIdx.x];
}
void run_turn() {
  int *out;
  cudaMalloc(&out, 256);
  turn<<<1, 64>>>(out);
  cudaDeviceSynchronize();
}
"""
MAIN = "void run_turn();\nint main() { run_turn(); }\n"
THREADS = """#include <thread>
void run_turn();
int main() { std::thread other(run_turn); run_turn(); other.join(); }
"""


@needs_nvcc
class Commands(InFolder):
    def build(self, *words):
        self.succeed("nvcc", "-arch=sm_80", "-o", "app", *words)

    def verify(self, *words):
        self.done = self.run_tool("verify", "--backend=sim", "--format=json", *words)
        self.assertTrue(self.done.stdout, self.done.stderr)
        report = json.loads(self.done.stdout)
        self.run_seen = report["run"]
        return [finding["verdict"] for finding in report["findings"]]

    def assert_confirmed(self, *words):
        verdicts = self.verify(*words)
        self.assertEqual([v["status"] for v in verdicts], ["confirmed"], (verdicts, self.done))

    @slow
    def test_ctest_with_a_shared_library_and_threads(self):
        self.write("turn.cu", TURN)
        self.write("main.cpp", THREADS)
        self.write(
            "CMakeLists.txt",
            f"""cmake_minimum_required(VERSION 3.20)
            project(app CXX CUDA)
            set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
            find_package(cudalint REQUIRED PATHS "{self.folder}/prefix")
            cudalint_add_target(check RUN "true; ctest" OPTIONS --backend=sim)
            enable_testing()
            add_library(turn SHARED turn.cu)
            add_executable(app main.cpp)
            target_link_libraries(app turn)
            add_test(first app)
            add_test(second app)""",
        )
        self.succeed("cmake", "--install", TOOL.parent, "--prefix", self.folder / "prefix")
        self.succeed("cmake", "-S.", "-Bmy build", "-DCMAKE_CUDA_ARCHITECTURES=80")
        run = self.start("cmake", "--build", "my build", "--target", "check")
        self.assertIn("verdict: confirmed (race)", run.stdout, run.stderr)
        self.assertIn("100% tests passed", run.stderr)
        self.assert_confirmed("-p", "my build")

    def test_the_setting_to_change_is_named(self):
        sources = self.write("turn.cu", TURN), self.write("main.cpp", MAIN)
        for flags, setting in (
            (["-lineinfo"], "-cudart=shared"),
            (["-cudart=shared"], "-lineinfo"),
            (
                ["-cudart=shared", "-lineinfo", "-arch=compute_80", "-code=sm_80"],
                "CMAKE_CUDA_ARCHITECTURES",
            ),
        ):
            with self.subTest(setting):
                self.build(*sources, *flags)
                (verdict,) = self.verify("turn.cu", "--run", "./app")
                self.assertEqual(verdict["status"], "inconclusive")
                self.assertIn(setting, verdict["evidence"])

    def test_a_small_run_is_watched_in_full(self):
        self.assert_confirmed(self.write("a.cu", TURN + MAIN))
        self.assertEqual(self.run_seen["share_watched"], 1)

    def test_device_code_that_crosses_files(self):
        self.write("far.cu", "__device__ int far(int at) { return 63 - at; }\n")
        self.write("turn.cu", "__device__ int far(int);\n" + TURN.replace("63 - ", "far(0) - "))
        self.write("main.cpp", MAIN)
        self.build("-rdc=true", "-cudart=shared", "-lineinfo", "far.cu", "turn.cu", "main.cpp")
        self.assert_confirmed("turn.cu", "--all", "--run", "./app")
        self.write("main.cu", MAIN)
        self.assert_confirmed("far.cu", "turn.cu", "main.cu", "--all", "--", "-rdc=true")

    @slow  # A sanitizer needs more address space.
    def test_a_limit_on_memory_and_a_shard_of_the_tests(self):
        self.build("-cudart=shared", "-lineinfo", self.write("a.cu", TURN + MAIN))
        command = 'test "$CUDALINT_SHARD/$CUDALINT_SHARDS" = 2/3 && ./app'
        words = "verify", "--backend=sim", "--no-cache", "a.cu", "--shard=2/3", "--run", command
        run = self.start("prlimit", "--as=4000000000", TOOL, *words)
        self.assertIn("verdict: confirmed (race)", run.stdout, run.stderr)

    def test_a_test_that_hangs_or_lacks_something_does_not_cost_the_next(self):
        self.succeed(
            *["nvcc", "-arch=sm_80", "-cudart=shared", "-lineinfo", "-lcuda", "-o", "faults"],
            PROGRAMS / "faults.cu",
        )
        self.build("-cudart=shared", "-lineinfo", self.write("a.cu", TURN + MAIN))
        for mode in ("barriers", "instruction", "function"):
            with self.subTest(mode):
                self.assert_confirmed("a.cu", "--run", f"./faults {mode}; ./app")

    def test_a_repeated_launch_gives_its_result_and_keeps_its_race(self):
        self.build("-cudart=shared", "-lineinfo", PROGRAMS / "reruns.cu")
        self.write("none.cu", "")
        self.assertEqual(self.verify("none.cu", "--all", "--seed=1", "--run", "./app"), [])
        self.assertEqual(self.run_seen["exit_code"], 0, self.done.stderr)
        self.assertEqual(len(self.verify("none.cu", "--all", "--seed=1", "--run", "./app race")), 1)

    @slow
    def test_programs_that_use_more_of_cuda(self):
        source = PROGRAMS / "libraries.cu"
        self.build(
            "-cudart=shared", "-lineinfo", "-rdc=true", "-lcuda", "-lcublas", "-lcurand", source
        )
        self.write("none.cu", "")
        for mode in ("images", "registered", "driver", "scan", "random", "children", "product"):
            with self.subTest(mode):
                if mode == "product" and not ctypes.util.find_library("blas"):
                    self.skipTest("needs a BLAS library")
                self.assertEqual(self.verify("none.cu", "--all", "--run", f"./app {mode}"), [])
                self.assertEqual(self.run_seen["exit_code"], 0, self.done.stderr)

"""`verify` builds what the user builds, confirms only what is so, and owns up to what it skipped.

The programs run in the simulator, or on the back end that CUDALINT_BACKEND names.
"""

import json
import os
import re
import unittest

from tests.support import TOOL, InFolder, needs_nvcc, slow
from tests.verifier.support import PROGRAMS

BACKEND = os.getenv("CUDALINT_BACKEND", "sim")
simulated = unittest.skipUnless(BACKEND == "sim", "is about the simulator")
TRUTH = PROGRAMS / "truth.cu"
CORRECT = (
    "host_function host_function_sets_flag host_sets_flag fill_sets_flag copy_sets_flag"
    " copy_tells_host host_reads_flag graph_sets_flag legacy_allocation pool reset"
    " selected conjoined hoisted widened answers"
)
RACY = "streams fill_sets_flag graph_update selected conjoined widened"
BETWEEN_STREAMS = "streams", "fill_sets_flag"
# The analyzer is blind after the named barrier, so only a run shows this race.
REVERSE = """__global__ void reverse(int *x) {
  __shared__ int s[128];
  asm volatile("bar.sync 1, 128;");
  s[threadIdx.x] = x[threadIdx.x] + threadIdx.x;
  x[threadIdx.x] = s[127 - threadIdx.x];
}
"""
FENCED_BEFORE_80 = """__global__ void add(int *lock, int *sum) {
  if (threadIdx.x) return;
  while (atomicCAS(lock, 0, 1)) {}
#if __CUDA_ARCH__ < 800
  __threadfence();
#endif
  *sum += 1;
#if __CUDA_ARCH__ < 800
  __threadfence();
#endif
  atomicExch(lock, 0);
}
"""


def with_main(kernels, body):
    return f"""{kernels}int main() {{ int *p; cudaMalloc(&p, 4096); cudaMemset(p, 0, 4096);
        {body}; return cudaDeviceSynchronize(); }}"""


@needs_nvcc
@unittest.skipUnless(TOOL.exists(), "needs the analyzer")
class Verifying(InFolder):
    def verify(self, *words):
        """The exit status and run.status. Sets `findings`, `seen` and `said`."""
        done = self.run_tool("verify", f"--backend={BACKEND}", "--format=json", *words)
        report = json.loads(done.stdout)
        self.findings, self.said = report["findings"], done.stderr
        self.seen = [(f["rule"], f["verdict"]["status"]) for f in self.findings]
        self.reason = report["run"].get("reason")
        return done.returncode, report["run"]["status"]


class Confirmations(Verifying):
    def run_programs(self, names):
        rules = "--select=dynamic-race,dynamic-hang"
        return self.verify("--all", rules, "--args", names, TRUTH)

    def test_correct_programs(self):
        # Within one device, an H200 does not keep the order that cudaMemcpyPeer's manual promises.
        more = " attachment peer_copy" if BACKEND == "sim" else " launch_event"
        self.assertEqual(
            self.run_programs(CORRECT + more), (0, "finished"), self.findings or self.said
        )
        self.assertEqual([f for f in self.findings if f["severity"] != "note"], [])

    @slow
    def test_their_racy_twins(self):
        for name in RACY.split():
            with self.subTest(name):
                self.assertEqual(self.run_programs(f"{name}_racy"), (1, "finished"), self.said)
                rule = "stream-race" if name in BETWEEN_STREAMS else "dynamic-race"
                self.assertEqual(self.seen, [(rule, "confirmed")])

    def test_a_race_in_other_memory_on_the_same_lines(self):
        self.write(
            "a.cu", re.sub(r".*asm.*\n", "", REVERSE) + "void f(int *x) { reverse<<<1, 128>>>(x); }"
        )
        self.verify("a.cu", "--launch", "reverse<<<2, 64>>>(...)")
        self.assertEqual(self.seen, [("shared-race", "not-reproduced")])
        self.verify("a.cu", "--launch", "reverse<<<1, 128>>>(...)")
        self.assertEqual(self.seen, [("shared-race", "confirmed")])

    def test_what_is_not_modelled_makes_silence_inconclusive(self):
        kernel = FENCED_BEFORE_80.replace("800", "0")
        launch = """cudaLaunchAttribute early;
            early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
            early.val.programmaticStreamSerializationAllowed = 1;
            cudaStream_t stream; cudaGraph_t graph; cudaGraphExec_t instance;
            cudaStreamCreate(&stream); cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
            cudaLaunchConfig_t config = {1, 1, 0, stream, &early, 1};
            for (int i = 0; i < 2; i++) cudaLaunchKernelEx(&config, add, p, p + 1);
            cudaStreamEndCapture(stream, &graph); cudaGraphInstantiate(&instance, graph);
            cudaGraphLaunch(instance, stream)"""
        self.verify(self.write("a.cu", with_main(kernel, launch)))
        self.assertEqual(self.seen, [("lock-fence", "inconclusive")])
        self.assertIn("does not model an early start", self.findings[0]["verdict"]["evidence"])

    @simulated
    def test_a_grid_that_its_clusters_do_not_divide(self):
        kernel = "__global__ void __cluster_dims__(2, 1, 1) k() {}\n"
        body = "k<<<3, 1>>>(); if (cudaGetLastError() != cudaErrorInvalidClusterSize) return 1"
        self.write("a.cu", with_main(kernel, f"{body}; k<<<4, 1>>>()"))
        self.assertEqual(self.verify("--all", "a.cu"), (0, "finished"))


class Builds(Verifying):
    def test_the_target_that_was_linted(self):
        self.write("a.cu", with_main(FENCED_BEFORE_80, "add<<<4, 32>>>(p, p + 1)"))
        self.verify("a.cu")
        self.assertEqual(self.seen, [("lock-fence", "confirmed")])

    def test_a_finding_in_an_arm_that_was_not_built(self):
        kernel = (
            "__global__ void k(int *p) {\n#if __CUDA_ARCH__ < 700\nwhile (*p);\n#endif\n*p = 0; }\n"
        )
        self.verify(self.write("a.cu", with_main(kernel, "k<<<1, 1>>>(p)")))
        self.assertEqual(self.seen, [("plain-poll", "inconclusive")])
        self.assertIn("found for sm_60", self.findings[0]["verdict"]["evidence"])

    @slow
    def test_each_file_has_its_own_flags(self):
        compiler = self.folder / self.write("out/own/g++", '#!/bin/sh\nexec g++ -DWRAPPED "$@"\n')
        compiler.chmod(0o755)
        self.write(
            "k.cpp",
            """#ifndef __clang__
            static_assert(OWN == 1 && WRAPPED && __CUDACC_DEBUG__ && __CUDACC_RDC__);
            static_assert(CUDA_API_PER_THREAD_DEFAULT_STREAM);
            #endif
            __global__ void k(int *p) {
              *p = 1;
              if (p[1]) asm volatile("wgmma.fence.sync.aligned;");
            }
            void run(int *p) { k<<<1, 1>>>(p); }""",
        )
        self.write("main.cu", with_main("static_assert(OWN == 2);\nvoid run(int *);\n", "run(p)"))
        commands = {
            "k.cpp": "-x cu -DOWN=1 -ccbin own/g++ -G -rdc=true --default-stream per-thread "
            "-Xptxas -v,-dlcm=cg -gencode arch=compute_90a,code=sm_90a -MD -MT k.o -MF k.d -o k.o",
            "main.cu": "-forward-unknown-to-host-compiler -DOWN=2 -fPIC -Werror all-warnings",
        }
        entries = [
            {"directory": ".", "file": f"../{name}", "command": f"nvcc {flags} -c ../{name}"}
            for name, flags in commands.items()
        ]
        self.write("out/compile_commands.json", json.dumps(entries))
        self.assertEqual(self.verify("--all", "-p", "out"), (0, "finished"), self.said)

    @slow
    def test_a_race_is_confirmed_in_a_debug_build(self):
        self.write("a.cu", with_main(FENCED_BEFORE_80, "add<<<4, 32>>>(p, p + 1)"))
        self.write(".cudalint.yaml", "flags: -G")
        self.verify("a.cu")
        self.assertEqual(self.seen, [("lock-fence", "confirmed")], self.findings)


class ExitStatus(Verifying):
    def test_a_program_that_fails_or_is_cut_short(self):
        kernel = "__global__ void k(int *p, int n) { while (clock64() * n > 0) {} *p = 1; }\n"
        for body, status, reason in (
            ("return 3", "failed", "exited with 3"),
            ("k<<<1, 1>>>(0, 0); cudaDeviceSynchronize(); return 0", "failed", "IllegalAddress"),
            ("for (volatile int i = 0; !i;)", "stopped", "stopped after"),
        ):
            self.write("a.cu", with_main(kernel, body))
            self.assertEqual(self.verify("--all", "--timeout=3", "a.cu"), (2, status), self.said)
            self.assertIn(reason, self.reason)
        self.assertEqual(self.verify("a.cu"), (0, "not-run"))

    def test_a_finding_that_counts_comes_first(self):
        self.write("a.cu", with_main(FENCED_BEFORE_80, "return 3"))
        self.assertEqual(self.verify("a.cu"), (1, "failed"))
        done = self.run_tool("verify", "a.cu", "--fail-on=confirmed", "--format=sarif")
        (invocation,) = json.loads(done.stdout)["runs"][0]["invocations"]
        self.assertEqual((done.returncode, invocation["executionSuccessful"]), (2, False))
        self.assertEqual(invocation["properties"]["run"]["status"], "failed")

    def test_what_a_given_launch_shows_is_reported(self):
        scatter = "__global__ void scatter(int *x, int *at) { x[at[threadIdx.x]] = threadIdx.x; }"
        self.write("a.cu", REVERSE + scatter)
        self.assertEqual(
            self.verify("--all", "--launch=reverse<<<1, 128>>>", "a.cu"), (1, "finished")
        )
        self.assertEqual(self.seen, [("shared-race", "confirmed")])
        self.assertEqual(
            self.verify("--all", "--ignore=shared-race", "--launch=scatter<<<1, 64>>>", "a.cu"),
            (0, "finished"),
        )
        self.assertEqual(self.seen, [("dynamic-race", "inconclusive")])

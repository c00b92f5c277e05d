"""Holds each engine to the litmus programs of asynchronous work, and the simulator to an H200.

The programs run in the simulator, or on the back end that CUDALINT_BACKEND names.
programs/matrices.txt is what programs/matrices.cu printed on an H200.
"""

import json
import re

from tests.support import slow
from tests.verifier.support import PROGRAMS
from tests.verifier.truth import BACKEND, Verifying

LITMUS = PROGRAMS / "litmus.cu"
HOPPER = "--", "-gencode", "arch=compute_90a,code=sm_90a"
HANGING = "too_many_bytes", "too_few_at_barrier"
UNSEEN = () if BACKEND == "sim" else ("sum_unawaited",)


def labelled_faults():
    """For each kernel, its rule and line."""
    faults, kernel = {}, None
    for number, line in enumerate(LITMUS.read_text().splitlines(), 1):
        kernel = (re.findall(r"__global__ void (?:CLUSTERED )?(\w+)", line) or [kernel])[0]
        if label := re.search(r"// fault: (\S+)", line):
            faults[kernel] = label[1], number
    return faults


FAULTS = labelled_faults()


def found_in(findings):
    """The kernels whose labelled fault is found, and the findings that fit no label."""
    found, spare = set(), []
    for finding in findings:
        places = {(finding["rule"], at["line"]) for at in (finding, *finding["notes"])}
        kernels = {kernel for kernel, fault in FAULTS.items() if fault in places}
        found |= kernels
        spare += [] if kernels else [(finding["rule"], finding["line"], finding["message"])]
    return found, spare


class Litmus(Verifying):
    def run_kernels(self, kernels, bad):
        self.verify("--all", "--args", " ".join(kernels), LITMUS, *HOPPER, f"-DBAD={bad}")
        return found_in(f for f in self.findings if f["verdict"]["status"] == "confirmed")

    def lint(self, bad, *options):
        done = self.run_tool("--format=json", *options, LITMUS, *HOPPER, f"-DBAD={bad}")
        report = json.loads(done.stdout)
        kernels = report["files"][0]["kernels"]
        self.checked = {k["name"] for k in kernels if k["coverage"]["status"] == "checked"}
        return found_in(report["findings"])

    def test_good_twins_run_quietly(self):
        self.run_kernels(FAULTS, 0)
        self.assertEqual((self.findings, self.reason), ([], None), self.said)

    def test_bad_twins_are_confirmed(self):
        kernels = [kernel for kernel in FAULTS if kernel not in HANGING + UNSEEN]
        # On a GPU it hangs if its copy lands first.
        kernels.sort(key="stale_parity".__eq__)
        self.assertEqual(self.run_kernels(kernels, 1), (set(kernels), []), self.said)

    @slow
    def test_a_hang_is_reported_long_before_the_time_out(self):
        for kernel in HANGING:
            with self.subTest(kernel):
                self.assertEqual(self.run_kernels([kernel], 1), ({kernel}, []), self.said)
                self.assertIn("the program hung", self.reason)

    def test_lint_finds_each_fault_or_owns_up(self):
        found, spare = self.lint(1)
        self.assertEqual((self.checked & FAULTS.keys() - found, spare), (set(), []))
        self.assertGreaterEqual(len(found), 13)
        self.assertEqual(self.lint(0), (set(), []))

    @slow
    def test_the_deep_tier_finds_all(self):
        self.assertEqual(self.lint(1, "--deep"), (set(FAULTS), []))
        self.assertEqual(self.lint(0, "--deep"), (set(), []))


class Results(Verifying):
    def test_copies_and_products_give_what_an_h100_gave(self):
        self.verify("--all", "--seed=1", PROGRAMS / "matrices.cu", *HOPPER)
        printed = re.findall(r"^\w+ \d: \w{16}$", self.said, re.M)
        self.assertEqual(set(printed), set((PROGRAMS / "matrices.txt").read_text().splitlines()))
        self.assertEqual(self.findings, [])

    def test_a_copy_lands_late_by_seed(self):
        self.write(
            "a.cu",
            """#include <cuda_pipeline.h>
            __global__ void k(int *g) { __shared__ volatile int s;
              s = 0; __pipeline_memcpy_async((int *)&s, g, 4); __pipeline_commit();
              g[1] = s; __pipeline_wait_prior(0); }
            int main() { int *g; cudaMallocHost(&g, 8); *g = 5;
              k<<<1, 1>>>(g); cudaDeviceSynchronize(); return g[1] != 5; }""",
        )
        if BACKEND != "sim":
            self.skipTest("is about the simulator")
        self.assertEqual(
            [self.verify("a.cu", f"--seed={n}")[1] for n in (1, 2)], ["failed", "finished"]
        )

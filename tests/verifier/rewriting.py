"""Rewrites what nvcc makes of the test programs, and has ptxas check the result."""

import json
import subprocess

from tests.verifier.support import (
    BUILD,
    PROGRAMS,
    VerifierTest,
    described,
    finding,
    kernels_in,
    needs_nvcc,
    span,
)

WAITS, ORDERS, RACES = (PROGRAMS / f"{name}.cu" for name in ("waits", "orders", "races"))


@needs_nvcc
class Rewriting(VerifierTest):
    def rewrite(self, module, source, kernels, schedule="native"):
        findings = [finding(source, "plain-poll", kernel) for kernel in kernels]
        return self.run_tool(module, source, findings, schedule)

    def run_tool(self, module, source, findings, schedule):
        path = self.folder / "findings.json"
        path.write_text(
            json.dumps({"version": 1, "findings": findings, "files": [described(source)]})
        )
        command = [BUILD / "tests/rewrite_tool", path, module, schedule]
        return subprocess.run(command, capture_output=True, text=True)

    def assemble(self, done, target="sm_90"):
        self.assertEqual(done.returncode, 0, done.stderr)
        path = self.folder / "probed.ptx"
        path.write_text(done.stdout)
        command = ["ptxas", f"-arch={target}", "-o", self.folder / "probed.cubin", path]
        assembled = subprocess.run(command, capture_output=True, text=True)
        self.assertEqual(assembled.returncode, 0, assembled.stderr)

    def test_each_finding_is_tied_to_its_loop(self):
        module = self.nvcc("-ptx", "-lineinfo", WAITS)
        kernels = ["per_thread_lock", "hoisted", "deleted", "await_slow_block"]
        done = self.rewrite(module, WAITS, kernels)
        loops = done.stderr.splitlines()
        self.assertCountEqual(
            [loop for loop in loops if loop.endswith("flagged")],
            [
                "per_thread_lock waits flagged",
                "hoisted endless flagged",
                "await_slow_block waits flagged",
            ],
        )
        self.assertIn("await_slow_block computes", loops)
        self.assemble(done)

    def test_probes_assemble_for_both_schedules(self):
        for flag in ("-lineinfo", "-G"):
            module = self.nvcc("-ptx", flag, ORDERS)
            for schedule in ("native", "lockstep"):
                with self.subTest(flag=flag, schedule=schedule):
                    done = self.rewrite(module, ORDERS, ["in_one_asm", "every_width"], schedule)
                    self.assertIn("take waits", done.stderr)
                    self.assertIn("in_one_asm waits flagged", done.stderr)
                    self.assertEqual(".target sm_60" in done.stdout, schedule == "lockstep")
                    self.assertEqual(".acquire" in done.stdout, schedule == "native")
                    self.assemble(done)

    def test_each_kind_of_fat_binary_is_read(self):
        for mode in ("none", "speed", "size"):
            with self.subTest(mode):
                targets = [f"-gencode=arch=compute_{n},code=compute_{n}" for n in (80, 100)]
                module = self.nvcc("-fatbin", f"-compress-mode={mode}", *targets, ORDERS)
                self.assertIn(".target sm_80", self.rewrite(module, ORDERS, []).stdout)

    def test_a_fat_binary_without_ptx(self):
        module = self.nvcc("-fatbin", "-gencode=arch=compute_80,code=sm_80", ORDERS)
        self.assertEqual(self.rewrite(module, ORDERS, []).stderr, "no PTX\n")

    def test_logging_assembles_for_every_kind_of_synchronisation(self):
        for flag in ("-lineinfo", "-G"):
            with self.subTest(flag):
                module = self.nvcc("-ptx", "-arch=sm_90", flag, RACES)
                done = self.rewrite(module, RACES, [], "log-all")
                actions = {line.split()[1] for line in done.stderr.splitlines()}
                self.assertLessEqual(
                    {"read", "write", "update", "result", "fence", "arrive", "depart"}, actions
                )
                self.assemble(done)
        self.assemble(self.rewrite(module, RACES, [], "marker"))

    def test_probes_assemble_for_asynchronous_work(self):
        for source in (PROGRAMS / "litmus.cu", PROGRAMS / "matrices.cu"):
            module = self.nvcc("-ptx", "-arch=compute_90a", "-lineinfo", "-DBAD=1", source)
            for schedule in ("native", "log-all"):
                with self.subTest(source=source.name, schedule=schedule):
                    self.assemble(self.run_tool(module, WAITS, [], schedule), "sm_90a")

    def test_only_flagged_kernels_are_logged(self):
        module = self.nvcc("-ptx", "-arch=sm_90", "-lineinfo", RACES)
        first = next(k for k in kernels_in(RACES) if k["name"] == "lone_holder")["line"]
        sites = [
            {**span(RACES, first + offset), "role": role, "name": role}
            for offset, role in ((1, "acquire"), (3, "access"), (4, "release"))
        ]
        flagged = {**sites[1], "rule": "lock-fence", "severity": "error", "message": "m"}
        flagged |= {"kernels": ["lone_holder"], "sites": sites}
        done = self.run_tool(module, RACES, [flagged], "log")
        self.assertEqual(
            done.stderr.replace("lone_holder ", "").splitlines(),
            [
                "update acquire",
                "result acquire",
                "read sampled data",
                "write sampled data",
                "update release",
            ],
        )
        self.assemble(done)

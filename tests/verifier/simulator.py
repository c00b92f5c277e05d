"""The simulator: its runtime, its faults and hangs, and the GPU back end's probes run inside it."""

import functools
import json
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from tests.verifier.support import BUILD, PROGRAMS, VerifierTest, finding, needs_nvcc

FAULTS, WAITS = PROGRAMS / "faults.cu", PROGRAMS / "waits.cu"
CROWDS = PROGRAMS / "crowds.cu"
CORRECT_MODES = (
    "fenced_lock ordered_lock leader_lock fenced_shared_lock full_syncwarp partial_syncwarp"
    " named_barriers called_barriers memory_barrier grid_sync last_block all_fence_one_signals"
    " same_value cache_global_poll checked_peek first_guess after_event after_stream_sync"
    " after_legacy_stream after_graph_edge after_same_instance after_host_poll"
)
RACY_MODES = (
    "unfenced_lock block_fences shared_lock generic_pointers vector_data"
    " two_streams two_instances two_branches no_syncwarp no_barrier_in_loop block_atomics"
)


@needs_nvcc
class BuiltOnce(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        cls.findings = cls.folder / "findings.json"
        cls.findings.write_text(json.dumps({"version": 1, "findings": [], "files": []}))

    @classmethod
    @functools.cache
    def built(cls, name):
        runtime = shutil.copy(BUILD / "libcudalint-runtime.so", cls.folder)
        flags = ["-lineinfo", "-arch=compute_90", "-cudart=none", f"-Xlinker=-rpath={cls.folder}"]
        program = cls.folder / name
        subprocess.run(
            ["nvcc", *flags, runtime, "-o", program, PROGRAMS / f"{name}.cu"], check=True
        )
        return program

    def simulate(self, how, name, modes=""):
        command = [
            BUILD / "tests/simulate_tool",
            self.findings,
            how,
            self.built(name),
            *modes.split(),
        ]
        done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        seen = json.loads(done.stdout)
        self.assertEqual(seen["exit"], 0, done.stderr)
        return seen | {"output": done.stderr}

    def test_the_runtime_and_the_device_library(self):
        seen = self.simulate("races", "runtime")
        self.assertEqual(seen["races"], 0)
        self.assertEqual(seen["output"], "[   ab|-4 |1099511627776|2.50|z|0xff|%]\n")

    def test_order_from_barriers_fences_streams_and_graphs(self):
        for mode in CORRECT_MODES.split():
            with self.subTest(mode):
                self.assertEqual(self.simulate("races", "races", mode)["races"], 0)

    def test_missing_order(self):
        for mode in RACY_MODES.split():
            with self.subTest(mode):
                self.assertGreater(self.simulate("races", "races", mode)["races"], 0)

    def test_slow_waits_are_no_hangs(self):
        for mode in ("good-streams", "good-retake"):
            with self.subTest(mode):
                self.assertEqual(self.simulate("races", "faults", mode)["races"], 0)

    def test_probes_change_no_result(self):
        """The programs check their own results. That the probes ran shows in the count."""
        for name, modes in (("races", CORRECT_MODES), ("runtime", "")):
            plain = self.simulate("races", name, modes)
            for probes in ("hang-probes", "log-probes"):
                with self.subTest(name=name, probes=probes):
                    probed = self.simulate(probes, name, modes)
                    self.assertEqual(probed["output"], plain["output"])
                    self.assertGreater(probed["instructions"], plain["instructions"])


@needs_nvcc
class Verdicts(VerifierTest):
    def run_mode(self, mode, *more):
        return self.verify(FAULTS, [], "--backend=sim", "--all", "--seed=1", "--args", mode, *more)

    def test_faults_are_reported_and_not_performed(self):
        for mode, pattern in {
            "overrun": r"IllegalAddress.*thread 16 of block 0 .* byte 64 of an allocation of 64 "
            "at .*faults.cu:6",
            "freed": "byte 0 of a freed allocation",
            "shared": "thread 8 .* byte 32 of 32 bytes of shared memory",
            "misaligned": "MisalignedAddress",
            "assert": r"Assert.*`words\[0\] == 5` at .*faults.cu:12",
        }.items():
            with self.subTest(mode):
                self.run_mode(mode)
                self.assertRegex(self.done.stderr, pattern)
                self.assertEqual(self.report["run"]["exit_code"], 1)

    def test_what_is_lacking_is_named(self):
        flagged = finding(WAITS, "warp-spin", "await")
        for mode, pattern in {
            "instruction": r"lacks the instruction 'vabsdiff4.*faults.cu:13",
            "function": "lacks the function cudaDeviceEnablePeerAccess",
            "driver": "lacks the function cuArrayCreate",
        }.items():
            with self.subTest(mode):
                options = ["--backend=sim", "--args", mode, "--", "-lcuda"]
                verdict = self.verify(FAULTS, [flagged], *options)
                self.assert_verdict(verdict, "inconclusive", pattern, backend="sim")
                # An instruction costs only its launch.
                ending = 0 if mode == "instruction" else None
                self.assertEqual(self.report["run"]["exit_code"], ending)

    def test_a_deadlock_of_barriers_says_who_waits_where(self):
        pattern = r"threads 0-31 of block 0 wait .*faults.cu:15; threads 32-63 .*faults.cu:16"
        self.assert_verdict(self.run_mode("barriers"), "confirmed", pattern, kind="hang")

    def test_a_wait_for_a_later_kernel_of_the_stream(self):
        self.assert_verdict(
            self.run_mode("one-stream"), "confirmed", "keeps reading 0", kind="hang"
        )

    def test_only_the_legacy_default_stream_waits_for_others(self):
        self.assert_verdict(
            self.run_mode("default-stream"), "confirmed", "keeps reading 0", kind="hang"
        )
        self.run_mode("default-stream", "--", "--default-stream", "per-thread")
        self.assertEqual((self.report["findings"], self.report["run"]["exit_code"]), ([], 0))

    def test_a_seed_replays_a_verdict(self):
        lock = finding(WAITS, "warp-spin", "per_thread_lock", writer=True, lock="free")
        first = self.verify(WAITS, [lock], "--backend=sim", "--args", "per_thread_lock")
        pattern = "pre-Volta.*waits for the spinning lanes.*no thread that can run changes"
        self.assert_verdict(first, "confirmed", pattern, kind="hang", schedule="lockstep")
        words = shlex.split(first["replay"])
        self.assertEqual(words[:2] + words[-1:], ["cudalint", "verify", str(WAITS)])
        again, total = self.verify(WAITS, [lock], *words[2:-1]), self.report["run"]["instructions"]
        self.assertEqual(self.verify(WAITS, [lock], *words[2:-1])["replay"], again["replay"])
        self.assertEqual(self.report["run"]["instructions"], total)

    def test_a_program_that_only_asks_for_linked_device_code(self):
        self.verify(FAULTS, [], "--backend=sim", "--all", "--args", "barriers", "--", "-rdc=true")
        self.assertEqual(self.report["findings"][0]["verdict"]["kind"], "hang")


@needs_nvcc
class Cores(VerifierTest):
    def outcome(self, fault):
        """What is found on one core, which must be what is found on five."""
        outcomes = []
        for cores in ("-j1", "-j5"):
            self.verify(CROWDS, [], "--backend=sim", "--all", "--seed=1", cores, "--args", fault)
            run = self.report["run"]
            evidence = [found["verdict"]["evidence"] for found in self.report["findings"]]
            evidence = [re.sub("0x[0-9a-f]+", "", text) for text in evidence]
            outcomes.append((evidence, run["exit_code"], run["instructions"], run["events"]))
        self.assertEqual(*outcomes)
        return " ".join(outcomes[0][0]), outcomes[0][1]

    def test_a_correct_grid_gives_its_results(self):
        self.assertEqual(self.outcome("0"), ("", 0))

    def test_races_in_a_late_block(self):
        self.assertRegex(self.outcome("1")[0], "block 1800.*'tile'")
        self.assertRegex(self.outcome("2")[0], "block 180[01].*block 180[01]")

    def test_a_fault_in_a_late_block(self):
        self.assertEqual(self.outcome("3"), ("", 1))
        self.assertIn("of block 1800 would access 4 bytes", self.done.stderr)

    def test_a_deadlock_in_a_late_block(self):
        self.assertIn("threads 0-31 of block 1800 wait", self.outcome("4")[0])

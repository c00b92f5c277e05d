"""Races on a real GPU, from the source to the verdict. Each test is skipped where there is none.

Classes may run side by side, as processes of their own. To spare each its build, set
CUDALINT_RACES_PROGRAM to the result of `nvcc -lineinfo -arch=sm_90 programs/races.cu`.
"""

import ctypes
import functools
import importlib.util
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from tests.verifier.support import BUILD, PROGRAMS, needs_nvcc

CUDALINT, RACES = BUILD / "cudalint", PROGRAMS / "races.cu"
RULES = "lock-fence,dynamic-race,dynamic-hang"
HAND_OFF = r"the lock went from .* to .* no fence"


def gpu_capability():
    """Such as (9, 0); None without a GPU."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return None
    major, minor = ctypes.c_int(), ctypes.c_int()
    error = driver.cuInit(0)
    error = error or driver.cuDeviceComputeCapability(ctypes.byref(major), ctypes.byref(minor), 0)
    return None if error else (major.value, minor.value)


CAPABILITY = gpu_capability()


def lines_of(function):
    lines = RACES.read_text().splitlines()
    start = re.compile(rf"__(global|device)__ .*\b{function}\(")
    first = next(n for n, line in enumerate(lines, 1) if start.match(line))
    return range(first, lines.index("}", first) + 2)


class Outcome:
    """One run of `cudalint verify`."""

    def __init__(self, *words, folder=None):
        command = [CUDALINT, "verify", "--backend", "gpu", "--format", "json", *words]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)
        report = json.loads(done.stdout) if done.stdout else {}
        self.status, self.stderr = done.returncode, done.stderr
        self.findings, self.run = report.get("findings", []), report.get("run", {})

    def with_status(self, status):
        return [finding for finding in self.findings if finding["verdict"]["status"] == status]

    def about(self, function):
        return [finding for finding in self.findings if finding["line"] in lines_of(function)]

    def __str__(self):
        verdicts = [
            f"line {finding['line']}: {finding['rule']} {finding['verdict']}"
            for finding in self.findings
            if finding["verdict"]["status"] != "not-reached"
        ]
        return "\n".join(["", *verdicts, f"run: {self.run}", self.stderr[-1500:]])


@needs_nvcc
@unittest.skipUnless(CAPABILITY, "needs a GPU")
@unittest.skipUnless(CUDALINT.exists(), "needs the analyzer")
class RaceTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.folder)

    def assert_race(self, outcome, findings, rule, pattern=r"thread"):
        self.assertEqual(outcome.run.get("exit_code"), 0, outcome)
        self.assertTrue(findings, outcome)
        for finding in findings:
            verdict = finding["verdict"]
            seen = finding["rule"], verdict["status"], verdict.get("kind")
            self.assertEqual(seen, (rule, "confirmed", "race"), outcome)
            self.assertRegex(verdict["evidence"], pattern)
        self.assertEqual(outcome.status, 1, outcome)


class ModeTest(RaceTest):
    @classmethod
    def setUpClass(cls):
        if CAPABILITY < (9, 0):
            raise unittest.SkipTest("needs clusters")
        super().setUpClass()
        cls.program = os.environ.get("CUDALINT_RACES_PROGRAM")
        if not cls.program:
            cls.program = str(cls.folder / "races")
            subprocess.run(
                ["nvcc", "-lineinfo", "-arch=sm_90", "-o", cls.program, RACES], check=True
            )

    @classmethod
    @functools.cache
    def verify(cls, modes, *options):
        """Starting a process on the GPU is slow, so tests share a run of several modes."""
        command = shlex.join([os.path.abspath(cls.program), *modes.split()])
        words = ["--select", RULES, "-arch=sm_90", "--timeout", "30", *options]
        return Outcome(RACES, *words, "--run", command)

    def assert_clean(self, modes):
        outcome = self.verify(modes, "--all")
        self.assertEqual(outcome.run.get("exit_code"), 0, outcome)
        self.assertFalse(len(outcome.with_status("confirmed")), outcome)
        self.assertEqual(outcome.run["kernels_watched"], outcome.run["kernels_launched"], outcome)
        self.assertGreaterEqual(outcome.run["kernels_watched"], len(modes.split()), outcome)
        self.assertGreater(outcome.run["events"], 0, outcome)
        return outcome

    def assert_all_modelled(self, outcome):
        self.assertFalse(len(outcome.with_status("inconclusive")), outcome)


class Locks(ModeTest):
    MODES = (
        "unfenced_lock volatile_data no_acquire_fence block_fences shared_lock generic_pointers"
        " vector_data"
    )

    def assert_confirmed(self, function, pattern=HAND_OFF):
        outcome = self.verify(self.MODES)
        self.assert_race(outcome, outcome.about(function), "lock-fence", pattern)

    def test_no_fences(self):
        self.assert_confirmed("unfenced_lock")

    def test_volatile_data(self):
        self.assert_confirmed("volatile_data")

    def test_no_fence_after_the_acquire(self):
        self.assert_confirmed("no_acquire_fence", HAND_OFF + " after the acquire")

    def test_block_fences_across_blocks(self):
        self.assert_confirmed("block_fences", r"the lock went from .* to .*fence")

    def test_a_lock_in_shared_memory(self):
        self.assert_confirmed("shared_lock")

    def test_generic_pointers_in_functions_that_are_not_inlined(self):
        self.assert_confirmed("increment")

    def test_vector_data(self):
        self.assert_confirmed("vector_data")

    def test_a_kernel_that_is_not_launched(self):
        outcome = self.verify(self.MODES)
        statuses = [finding["verdict"]["status"] for finding in outcome.about("lone_holder")]
        self.assertEqual(statuses, ["not-reached"], outcome)


class UnorderedLaunches(ModeTest):
    def assert_confirmed(self, mode):
        outcome = self.verify(mode)
        self.assert_race(outcome, outcome.about("lone_holder"), "lock-fence", HAND_OFF)

    def test_two_streams(self):
        self.assert_confirmed("two_streams")

    def test_two_instances_of_a_graph(self):
        self.assert_confirmed("two_instances")

    def test_two_branches_of_a_graph(self):
        self.assert_confirmed("two_branches")


class Unflagged(ModeTest):
    def assert_found(self, kernel):
        modes = "no_syncwarp no_barrier_in_loop block_atomics no_cluster_sync"
        outcome = self.verify(modes, "--all")
        self.assert_race(outcome, outcome.about(kernel), "dynamic-race")

    def test_lanes_with_no_syncwarp(self):
        self.assert_found("no_syncwarp")

    def test_a_barrier_missing_from_a_loop(self):
        self.assert_found("no_barrier_in_loop")

    def test_block_atomics_across_blocks(self):
        self.assert_found("block_atomics")

    def test_distributed_shared_memory_with_no_cluster_sync(self):
        self.assert_found("no_cluster_sync")


class CorrectKernels(ModeTest):
    def test_locks_and_barriers(self):
        outcome = self.assert_clean(
            "fenced_lock ordered_lock leader_lock fenced_shared_lock full_syncwarp partial_syncwarp"
            " named_barriers called_barriers declared_cluster launched_cluster memory_barrier"
            " grid_sync"
        )
        self.assert_all_modelled(outcome)

    def test_accepted_practice(self):
        self.assert_clean(
            "last_block all_fence_one_signals same_value cache_global_poll checked_peek first_guess"
        )


class OrderedLaunches(ModeTest):
    def test_events_streams_and_graphs(self):
        outcome = self.assert_clean(
            "after_event after_stream_sync after_legacy_stream after_graph_edge after_same_instance"
        )
        self.assert_all_modelled(outcome)
        statuses = [finding["verdict"]["status"] for finding in outcome.about("lone_holder")]
        self.assertEqual(statuses, ["not-reproduced"], outcome)

    def test_a_host_that_polls_and_a_reset(self):
        self.assert_clean("after_host_poll after_reset")


class LongLogs(ModeTest):
    def test_a_million_threads_are_sampled(self):
        outcome = self.assert_clean("million_threads")
        evidence = [finding["verdict"]["evidence"] for finding in outcome.findings]
        self.assertIn("sampled", " ".join([outcome.stderr, *evidence]), outcome)

    def test_a_race_on_a_path_that_one_block_takes(self):
        (found,) = self.verify("rare_path", "--all").with_status("confirmed")
        self.assertIn("block 30011", found["verdict"]["evidence"])

    def test_ten_million_events(self):
        outcome = self.assert_clean("busy_locks")
        self.assertGreaterEqual(outcome.run["events"], 10_000_000, outcome)


@unittest.skipUnless(importlib.util.find_spec("torch"), "needs PyTorch")
class TorchExtension(RaceTest):
    def verify(self, is_watchable):
        extension = self.folder / self.id() / "ext"
        shutil.copytree(PROGRAMS / "torch_extension", extension)
        setup = extension / "setup.py"
        if not is_watchable:
            setup.write_text(setup.read_text().replace('"-lineinfo"', ""))
        targets = "{}.{}".format(*CAPABILITY) + ("+PTX" if is_watchable else "")
        built = subprocess.run(
            [sys.executable, setup.name, "build_ext", "--inplace"],
            cwd=extension,
            env={**os.environ, "TORCH_CUDA_ARCH_LIST": targets},
            capture_output=True,
            text=True,
        )
        self.assertEqual(built.returncode, 0, built.stdout[-3000:] + built.stderr[-3000:])
        command = shlex.join([sys.executable, "ext/test.py"])
        return Outcome("ext/", "--timeout", "90", "--run", command, folder=extension.parent)

    def test_an_unfenced_lock(self):
        outcome = self.verify(is_watchable=True)
        self.assert_race(outcome, outcome.findings, "lock-fence", HAND_OFF)

    def test_the_settings_are_named_when_it_cannot_be_watched(self):
        outcome = self.verify(is_watchable=False)
        self.assertEqual(outcome.run.get("exit_code"), 0, outcome)
        verdicts = [finding["verdict"] for finding in outcome.findings]
        self.assertEqual([verdict["status"] for verdict in verdicts], ["inconclusive"], outcome)
        self.assertRegex(verdicts[0]["evidence"], "TORCH_CUDA_ARCH_LIST|extra_compile_args")

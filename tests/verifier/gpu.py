"""The verifier on a real GPU. Each test is skipped where there is none."""

import shlex
import sys
import unittest

from tests.verifier.support import PROGRAMS, VerifierTest, finding, has_gpu, needs_nvcc

WAITS, GRID, NO_MAIN = PROGRAMS / "waits.cu", PROGRAMS / "grid.cu", PROGRAMS / "no_main.cu"
LOCK = finding(WAITS, "warp-spin", "per_thread_lock", writer=True, lock="free")
COLLECTIVE = finding(WAITS, "warp-spin", "collective_under_lock", writer=True, lock="free")
AWAIT = finding(WAITS, "warp-spin", "await")
SYNC = finding(GRID, "grid-sync-launch", "meet")


@needs_nvcc
@unittest.skipUnless(has_gpu(), "needs a GPU")
class GpuTest(VerifierTest):
    def waits(self, mode, findings, *options):
        return self.verify(WAITS, findings, "--args", mode, *options)

    def assert_runs_clean(self, mode):
        self.assertIsNone(self.waits(mode, [], "--all"), self.done.stderr)
        run = self.report["run"]
        self.assertEqual(run["exit_code"], 0, self.done.stderr)
        self.assertEqual(run["kernels_watched"], run["kernels_launched"])
        self.assertGreater(run["kernels_watched"], 1)


class Hangs(GpuTest):
    def test_a_per_thread_lock_hangs_in_lock_step(self):
        verdict = self.waits("per_thread_lock", [LOCK])
        pattern = r"finishes as built.*sm_60.*threads of per_thread_lock<<<2, 64>>>.*reading 1 from"
        self.assert_verdict(verdict, "confirmed", pattern, kind="hang", schedule="lockstep")
        self.assertEqual(self.report["run"]["exit_code"], 0)
        self.assertNotIn("killing", self.done.stderr)

    def test_a_target_that_nvcc_dropped_still_builds(self):
        verdict = self.waits("per_thread_lock", [LOCK], "-arch=sm_60")
        self.assert_verdict(verdict, "confirmed", "sm_60", kind="hang")

    def test_a_newer_target_is_not_run_in_lock_step(self):
        verdict = self.waits("per_thread_lock", [LOCK], "-arch=sm_75")
        self.assert_verdict(verdict, "not-reproduced", "stated target is sm_75")

    def test_a_collective_under_a_lock_hangs_as_built(self):
        verdict = self.waits("collective_under_lock", [COLLECTIVE])
        self.assert_verdict(verdict, "confirmed", "own scheduling, 31 threads", schedule="native")
        self.assertIsNone(self.report["run"]["exit_code"])
        self.assertNotIn("killing", self.done.stderr)

    def test_a_hang_that_fills_the_gpu(self):
        verdict = self.waits("full_gpu", [COLLECTIVE])
        self.assert_verdict(verdict, "confirmed", r"<<<4096, 1024>>>", kind="hang")

    def test_a_hang_in_a_graph(self):
        self.assert_verdict(self.waits("graph", [COLLECTIVE]), "confirmed", "31 threads")

    def test_a_kernel_that_is_not_launched(self):
        self.assert_verdict(self.waits("nothing", [LOCK]), "not-reached", "never launched")

    def test_an_unflagged_hang_becomes_a_finding(self):
        verdict = self.waits("nobody_writes", [], "--all")
        self.assert_verdict(verdict, "confirmed", r"8 threads .*\(threads 0-7 of block 0\)")
        hang = self.report["findings"][0]
        self.assertEqual((hang["rule"], hang["line"]), ("dynamic-hang", AWAIT["line"]))


class Polls(GpuTest):
    """These need the GPU to themselves: a switch to another process refreshes the cache."""

    def poll(self, kernel):
        return self.waits(kernel, [finding(WAITS, "plain-poll", kernel)])

    def test_a_hoisted_load(self):
        self.assert_verdict(self.poll("hoisted"), "confirmed", "out of the loop", kind="hang")

    def test_a_stale_cache_line(self):
        self.assert_verdict(self.poll("cached"), "confirmed", "by now holds 1", kind="hang")

    def test_a_stale_cache_line_that_no_rule_flagged(self):
        self.assert_verdict(self.waits("cached", [], "--all"), "confirmed", "by now holds 1")

    def test_a_stop_flag_in_a_loop_that_works(self):
        verdict = self.poll("works_until_stopped")
        self.assert_verdict(verdict, "confirmed", "by now holds 1", kind="hang")

    def test_a_loop_that_nvcc_deletes(self):
        self.assert_verdict(self.poll("deleted"), "confirmed", "nvcc deleted", kind="early-exit")

    def test_a_loop_that_ptxas_deletes(self):
        verdict = self.poll("deleted_by_ptxas")
        self.assert_verdict(verdict, "confirmed", "without probes", kind="early-exit")


class NotHangs(GpuTest):
    def test_waiting_for_a_slow_block(self):
        self.assert_runs_clean("slow_block")

    def test_a_busy_lock(self):
        self.assert_runs_clean("busy_lock")

    def test_waiting_for_another_stream(self):
        self.assert_runs_clean("slow_stream")

    def test_waiting_for_a_later_copy(self):
        self.assert_runs_clean("late_copy")

    def test_waiting_for_a_host_thread(self):
        self.assert_runs_clean("late_thread")

    def test_a_wait_for_the_host_is_inconclusive_at_the_timeout(self):
        verdict = self.waits("sleeping_thread", [AWAIT], "--timeout", "12")
        self.assert_verdict(verdict, "inconclusive", "host thread .* may yet end the wait")


class Launches(GpuTest):
    def test_a_plain_launch_fails(self):
        verdict = self.verify(GRID, [SYNC], "--args", "plain")
        pattern = r"meet<<<2, 32>>> without the cooperative.*LaunchFailure"
        self.assert_verdict(verdict, "confirmed", pattern, kind="launch-failure")

    def test_the_failure_is_seen_although_the_program_never_looks(self):
        verdict = self.verify(GRID, [SYNC], "--args", "unsynchronised")
        self.assert_verdict(verdict, "confirmed", "LaunchFailure", kind="launch-failure")

    def test_the_largest_cooperative_launch_still_fits(self):
        verdict = self.verify(GRID, [SYNC], "--args", "cooperative")
        self.assert_verdict(verdict, "not-reached", "was cooperative")
        self.assertEqual(self.report["run"]["exit_code"], 0)

    def test_a_cooperative_launch_that_does_not_fit(self):
        verdict = self.verify(GRID, [{**SYNC, "severity": "note"}], "--args", "too_large")
        self.assert_verdict(verdict, "confirmed", "TooLarge", kind="launch-failure")


class BuiltPrograms(GpuTest):
    def run_built(self, *flags, flagged=LOCK):
        program = shlex.quote(str(self.nvcc(WAITS, *flags)))
        command = f"{program} nothing && ({program} per_thread_lock; true)"
        return self.verify(WAITS, [flagged], "--run", command)

    def run_python(self, script):
        library = self.nvcc(WAITS, "-lineinfo", "-shared", "-Xcompiler", "-fPIC")
        script += f"; ctypes.CDLL({str(library)!r}).run(b'per_thread_lock')"
        return self.verify(WAITS, [LOCK], "--run", shlex.join([sys.executable, "-c", script]))

    def test_child_processes_with_the_shared_runtime(self):
        verdict = self.run_built("-lineinfo", "-cudart", "shared")
        self.assert_verdict(verdict, "confirmed", "sm_60", kind="hang")

    def test_a_library_that_is_opened_late(self):
        verdict = self.run_python("import ctypes; ctypes.CDLL('libcuda.so.1').cuInit(0)")
        self.assert_verdict(verdict, "confirmed", "sm_60", kind="hang")

    def test_no_ptx(self):
        verdict = self.run_built("-lineinfo", "-arch=native")
        self.assert_verdict(verdict, "inconclusive", "no PTX.*-gencode")

    def test_no_line_information(self):
        self.assert_verdict(self.run_built(), "inconclusive", "-lineinfo")

    def test_relocatable_device_code(self):
        verdict = self.run_built("-lineinfo", "-rdc=true", "-arch=native")
        self.assert_verdict(verdict, "inconclusive", "-rdc")

    def test_another_cupti_user(self):
        verdict = self.run_python(
            "import ctypes, ctypes.util; handle = ctypes.c_void_p()"
            "; callback = ctypes.CFUNCTYPE(None)(lambda: None)"
            "; cupti = ctypes.CDLL(ctypes.util.find_library('cupti') or 'libcupti.so')"
            "; cupti.cuptiSubscribe(ctypes.byref(handle), callback, None)"
        )
        self.assert_verdict(verdict, "inconclusive", "another tool uses CUPTI")


class Drivers(GpuTest):
    ADD = finding(NO_MAIN, "warp-spin", "locked_add", writer=True, lock="free")
    PERMIT = finding(NO_MAIN, "warp-spin", "takes_permit", writer=True, lock="held")

    def test_synthetic_inputs(self):
        verdict = self.verify(NO_MAIN, [self.ADD])
        self.assert_verdict(verdict, "confirmed", "inputs were synthetic", kind="hang")

    def test_a_given_shape(self):
        verdict = self.verify(NO_MAIN, [self.ADD], "--launch", "locked_add<<<4, 1>>>(...)")
        self.assert_verdict(verdict, "not-reproduced", "<<<4, 1>>>")

    def test_a_lock_that_starts_held_does_not_count(self):
        self.assert_verdict(self.verify(NO_MAIN, [self.PERMIT]), "inconclusive", "not start free")

    def test_given_arguments(self):
        launch = "takes_permit<<<1, 32>>>(filled(1, 1))"
        verdict = self.verify(NO_MAIN, [self.PERMIT], "--launch", launch)
        self.assert_verdict(verdict, "confirmed", "31 threads", schedule="lockstep")

    def test_a_module_that_needs_volta(self):
        verdict = self.verify(NO_MAIN, [self.ADD], "-DNEEDS_VOLTA")
        self.assert_verdict(verdict, "inconclusive", "could not build the module for sm_60.*match")

"""The runner from end to end, with a stand-in for the driver and for the CUDA process."""

import os
import shlex
import shutil
import signal
import subprocess
import time
from pathlib import Path

from tests.verifier.support import BUILD, PROGRAMS, VERIFY, VerifierTest, finding, needs_nvcc

WAITS, NO_MAIN = PROGRAMS / "waits.cu", PROGRAMS / "no_main.cu"
LOCK = finding(WAITS, "warp-spin", "per_thread_lock", writer=True, lock="free")
MODULE = f""".version 8.0
.target sm_75
.entry per_thread_lock() {{
.reg .pred %p; .reg .b32 %r; .reg .b64 %rd;
.loc 1 {LOCK["line"]} 1
L: atom.global.cas.b32 %r, [%rd], 0, 1; setp.ne.u32 %p, %r, 0; @%p bra L;
ret;
}}
.file 1 "{WAITS}"
"""


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.01)


class FakeGpuTest(VerifierTest):
    def setUp(self):
        super().setUp()
        self.program = shutil.copy(VERIFY, self.folder)
        self.library = self.folder / "libcudalint-inject.so"
        self.library.touch()
        self.environment["LD_LIBRARY_PATH"] = str(BUILD / "tests/fake_driver")

    def assert_trouble(self, pattern):
        self.assertEqual(self.done.returncode, 2, self.done.stderr)
        self.assertRegex(self.done.stderr, pattern)


class Watching(FakeGpuTest):
    def play(self, behaviour, *options, findings=(LOCK,), module=MODULE, kernel="per_thread_lock"):
        path = self.folder / "module.ptx"
        path.write_text(module)
        words = [str(BUILD / "tests/fake_program"), str(path), kernel, behaviour]
        return self.verify(WAITS, list(findings), "--run", shlex.join(words), *options)

    def test_a_hang_is_confirmed_and_its_threads_leave(self):
        self.assert_verdict(self.play("hangs"), "confirmed", "threads 1-5", schedule="native")
        run = {"backend": "gpu", "exit_code": None, "kernels_launched": 1, "kernels_watched": 1}
        self.assertEqual({key: self.report["run"][key] for key in run}, run)
        self.assertEqual((self.done.returncode, self.report["run"]["events"]), (1, 0))
        self.assertNotIn("killing", self.done.stderr)

    def test_a_second_run_uses_the_old_scheduling(self):
        self.assert_verdict(self.play("needs-volta"), "confirmed", "sm_60", schedule="lockstep")
        self.assertEqual(self.report["run"]["exit_code"], 0)

    def test_no_second_run_for_a_newer_target(self):
        verdict = self.play("needs-volta", "-arch=sm_70", "--fail-on", "confirmed")
        self.assert_verdict(verdict, "not-reproduced", "sm_70")
        self.assertEqual(self.done.returncode, 0)

    def test_a_stale_read_counts_although_the_census_frees_the_thread(self):
        module = MODULE.replace("atom.global.cas.b32 %r, [%rd], 0, 1", "ld.global.b32 %r, [%rd]")
        verdict = self.play("reads-stale", findings=[{**LOCK, "rule": "plain-poll"}], module=module)
        self.assert_verdict(verdict, "confirmed", "by now holds 2", kind="hang")

    def test_progress_is_not_a_hang(self):
        self.assert_verdict(self.play("computes", "--timeout", "2"), "inconclusive", "stopped")

    def test_a_busy_host_is_not_a_hang(self):
        verdict = self.play("keeps-host-busy", "--timeout", "4")
        self.assert_verdict(verdict, "inconclusive", "stopped after")

    def test_all_adds_a_finding(self):
        self.assert_verdict(self.play("hangs", "--all", findings=[]), "confirmed", "5 threads")
        hang = self.report["findings"][0]
        self.assertEqual((hang["rule"], hang["line"]), ("dynamic-hang", LOCK["line"]))

    def test_a_module_without_flagged_kernels_is_left_alone(self):
        self.play("finishes", findings=[])
        run = self.report["run"]
        self.assertEqual((run["kernels_launched"], run["kernels_watched"]), (1, 0))

    def test_all_says_why_it_leaves_a_library_alone(self):
        module = ".version 8.0\n.target sm_75\n.entry foreign() { ret; }\n"
        self.play("finishes", "--all", findings=[], module=module, kernel="foreign")
        self.assertRegex(self.done.stderr, "'foreign' was not watched: .*none of the files given")

    def test_what_stops_the_watching_is_named(self):
        no_lines = "".join(line for line in MODULE.splitlines(True) if not line.startswith(".loc"))
        for behaviour, module, reason in [
            ("ignores-swap", MODULE, "swap did not take"),
            ("refuses-module", MODULE, "could not build the module.*the driver's log"),
            ("finishes", no_lines, "-lineinfo"),
            ("finishes", "\177ELF", "no PTX.*-gencode arch=compute_90"),
            ("finishes", MODULE + "?", "could not be read.*line 10"),
        ]:
            with self.subTest(reason):
                self.assert_verdict(self.play(behaviour, module=module), "inconclusive", reason)

    def test_a_program_that_never_loads_the_library(self):
        verdict = self.verify(WAITS, [LOCK], "--run", "echo its own output; exit 3")
        self.assert_verdict(verdict, "inconclusive", "CUPTI did not attach")
        self.assertEqual(self.report["run"]["exit_code"], 3)
        self.assertIn("its own output", self.done.stderr)

    def test_another_injected_tool(self):
        self.environment["CUDA_INJECTION64_PATH"] = "profiler.so"
        self.assert_verdict(self.play("hangs"), "inconclusive", "unset CUDA_INJECTION64_PATH")


class CleaningUp(FakeGpuTest):
    def start(self, ending, *options):
        """Runs a program that leaves a daemon behind, and notes the worker, itself and that."""
        notes = self.folder / "processes"
        notes.unlink(missing_ok=True)
        script = f"setsid sleep 300 & echo $PPID $$ $! > {shlex.quote(str(notes))}; {ending}"
        verifier = subprocess.Popen(
            self.command(WAITS, [LOCK], "--run", script, *options),
            env=self.environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        wait_for(lambda: notes.exists() and notes.read_text().endswith("\n"))
        self.processes = [int(word) for word in notes.read_text().split()]
        return verifier

    def leftovers(self):
        alive = [process for process in self.processes if Path(f"/proc/{process}").exists()]
        return alive + list(self.temporary.iterdir())

    def assert_ends_clean(self, verifier, status):
        self.assertEqual((verifier.wait(60), self.leftovers()), (status, []))

    def test_the_program_crashes(self):
        self.assert_ends_clean(self.start("ulimit -c 0; kill -SEGV $$"), 1)

    def test_the_time_runs_out(self):
        self.assert_ends_clean(self.start("trap '' TERM INT; wait", "--timeout", "2"), 1)

    def test_ctrl_c(self):
        verifier = self.start("trap '' INT; wait")
        self.assertEqual(len(self.leftovers()), 4)
        os.killpg(verifier.pid, signal.SIGINT)
        self.assert_ends_clean(verifier, -signal.SIGINT)

    def test_the_verifier_is_terminated(self):
        verifier = self.start("wait")
        verifier.terminate()
        self.assert_ends_clean(verifier, -signal.SIGTERM)

    def test_the_verifier_is_killed(self):
        verifier = self.start("wait")
        verifier.kill()
        self.assertEqual(verifier.wait(60), -signal.SIGKILL)
        wait_for(lambda: not self.leftovers())

    def test_the_verifier_crashes(self):
        verifier = self.start("wait")
        os.kill(self.processes[0], signal.SIGKILL)
        self.assert_ends_clean(verifier, -signal.SIGKILL)


@needs_nvcc
class Building(FakeGpuTest):
    def test_names_and_arguments_stay_text(self):
        source = self.folder / "a $(touch b), `c`.cu"
        source.write_text(
            "#include <cstdio>\n"
            'int main(int n, char **v) { while (--n) printf("[%s]", *++v); return SEVEN; }\n'
        )
        arguments = r"""$HOME 'a b' "" c\ d;*"""
        flags = ["-arch=sm_60", "--", "-DSEVEN=7", "-c", "-o", str(self.folder / "unwanted.o")]
        self.verify(source, [], "--all", "--args", arguments, *flags)
        self.assertIn("[$HOME][a b][][c d;*]", self.done.stderr)
        self.assertEqual(self.report["run"]["exit_code"], 7)
        self.assertFalse((self.folder / "unwanted.o").exists())

    def test_a_program_that_does_not_build(self):
        source = self.folder / "broken.cu"
        source.write_text("int main() { return undeclared; }\n")
        self.verify(source, [], "--all")
        self.assert_trouble(r"(?s)undeclared.*broken.cu did not build")

    def test_drivers_are_generated_where_they_can_be(self):
        kernels = ["takes_table", "locked_add", "takes_permit"]
        findings = [finding(NO_MAIN, "warp-spin", kernel) for kernel in kernels]
        self.verify(NO_MAIN, findings, "--launch", "takes_permit<<<1,32>>>(filled(1, 1))")
        add, permit, table = (found["verdict"] for found in self.report["findings"])
        self.assert_verdict(add, "inconclusive", r"synthetic: locked_add<<<.*>>>\(_, _, _, _\)")
        self.assert_verdict(permit, "inconclusive", r"synthetic: takes_permit<<<1,32>>>\(filled")
        self.assert_verdict(table, "inconclusive", r"synthetic: takes_table<<<.*>>>\(\{")

    def test_without_a_gpu_the_ptx_still_speaks(self):
        self.environment["FAKE_NO_GPU"] = "1"
        kernels = ["hoisted", "deleted"]
        self.verify(WAITS, [LOCK, *(finding(WAITS, "plain-poll", kernel) for kernel in kernels)])
        lock, hoisted, deleted = (found["verdict"] for found in self.report["findings"])
        self.assert_verdict(lock, "inconclusive", "no GPU")
        self.assert_verdict(hoisted, "inconclusive", "no GPU.*took the load out of the loop")
        self.assert_verdict(deleted, "confirmed", "nvcc deleted.*no GPU", kind="early-exit")
        self.assertEqual((self.done.returncode, self.report["run"]["backend"]), (1, "none"))


class BadInput(FakeGpuTest):
    def test_options(self):
        for source, options, pattern in [
            (WAITS, ["--args", "'open"], "quote"),
            (WAITS, ["--run", ""], "needs a command"),
            (WAITS, ["--run", "true", "--args", "1"], "does not go with --run"),
            (WAITS, ["--run", "./no-such-program"], "could not run"),
            (WAITS, ["--launch", "await<<<1,1>>>(_)"], "no kernel|no main"),
            (WAITS, ["--findings", "absent.json"], "absent.json"),
            (WAITS, ["--findings", str(WAITS)], "waits.cu:1"),
            (NO_MAIN, ["--launch", "locked_add(1)"], "--launch takes"),
            (NO_MAIN, ["--launch", "absent<<<1,1>>>()"], "'absent'"),
        ]:
            with self.subTest(options):
                self.verify(source, [], *options)
                self.assert_trouble(pattern)

    def test_the_gpu_back_end_needs_a_gpu(self):
        self.environment["FAKE_NO_GPU"] = "1"
        self.verify(WAITS, [LOCK], "--backend", "gpu")
        self.assert_trouble("no GPU")

    def test_a_build_without_the_library(self):
        self.library.unlink()
        self.verify(WAITS, [LOCK], "--run", "true")
        self.assert_trouble("libcudalint-inject.so is missing")

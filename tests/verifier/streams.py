"""Holds lint and the back ends to programs of streams, copies and the host.

The programs run in the simulator, or on the back end that CUDALINT_BACKEND names.
"""

import re

from tests.verifier.support import PROGRAMS
from tests.verifier.truth import BACKEND, Verifying, simulated

SOURCE = PROGRAMS / "streams.cu"
LINES = SOURCE.read_text().splitlines()
FUNCTIONS = " ".join(re.findall(r"RUN\((\w+)\)", "".join(LINES[-9:-1])))
FAULTS = {
    (rule, number)
    for number, line in enumerate(LINES, 1)
    for rule in re.findall(r"// fault: (\S+)", line)
}


def faults_holding(text):
    return {fault for fault in FAULTS if text in LINES[fault[1] - 1]}


# On a GPU, the copies inside a graph are not seen.
UNSEEN = faults_holding("s.data, BYTES, cudaMemcpyDeviceToHost") if BACKEND == "gpu" else set()


class Streams(Verifying):
    def confirmed(self, *words):
        self.verify("--args", FUNCTIONS, *words)
        confirmed = [f for f in self.findings if f["verdict"]["status"] == "confirmed"]
        return {(f["rule"], f["line"]) for f in confirmed}

    def test_good_twins_are_quiet(self):
        self.verify("--all", "--args", FUNCTIONS, SOURCE, "--", "-DBAD=0")
        self.assertEqual((self.findings, self.reason), ([], None), self.said)

    def test_lint_finds_the_bad_twins(self):
        found = {(f["rule"], f["line"]) for f in self.report(SOURCE, "-DBAD=1")["findings"]}
        self.assertEqual(found, FAULTS)

    def test_bad_twins_are_confirmed(self):
        self.assertEqual(self.confirmed("--all", SOURCE, "--", "-DBAD=1"), FAULTS - UNSEEN)
        verdict = next(f for f in self.findings if f["rule"] == "host-race")["verdict"]
        self.assertRegex(verdict["evidence"], r"copy at \S+:\d+.* the host at \S+:\d+ reads")

    def test_a_run_finds_them_without_lint(self):
        found = self.confirmed("--all", "--select=dynamic-race", SOURCE, "--", "-DBAD=1")
        self.assertGreaterEqual(found, FAULTS - UNSEEN - faults_holding("BAD ? 0"))
        self.assertEqual(len(found), len(FAULTS - UNSEEN))

    @simulated
    def test_a_program_with_its_own_sanitizer_still_builds(self):
        flags = "-DBAD=1", "-Xcompiler=-fsanitize=leak"
        self.assertGreaterEqual(self.confirmed(SOURCE, "--", *flags), faults_holding("Async(scr"))
        self.assertIn(("host-race", "inconclusive"), self.seen)

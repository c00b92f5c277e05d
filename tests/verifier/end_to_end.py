"""`cudalint verify` on the labelled programs that have a main.

They run in the simulator, or on the back end that CUDALINT_BACKEND names.
"""

import json
import os
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor

from tests.cases import read_cases
from tests.support import ROOT, TOOL, needs_nvcc

BACKEND = os.getenv("CUDALINT_BACKEND", "sim")
# One in so many is run under the sanitizers.
STRIDE = 4 if os.getenv("CUDALINT_QUICK_TESTS") else 1


def problems(case):
    options = ["--backend", BACKEND, "--format", "json", *([] if case.alarms else ["--all"])]
    run = subprocess.run(
        [TOOL, "verify", *options, case.path, "--", *case.flags],
        cwd=ROOT,
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    if run.returncode not in (0, 1) or not run.stdout:
        return [run.stderr]
    report = json.loads(run.stdout)
    verdicts = [(finding["rule"], finding["verdict"]) for finding in report["findings"]]
    confirmed = {(v["kind"], rule) for rule, v in verdicts if v["status"] == "confirmed"}
    found = [
        f"{rule} is not confirmed as {kinds}: {verdicts}"
        for kinds, rule in case.confirms
        if not any((kind, rule) in confirmed for kind in kinds)
    ]
    if {verdict["backend"] for _, verdict in verdicts} - {BACKEND}:
        found.append(f"another back end: {verdicts}")
    if not case.alarms and (confirmed or report["run"]["exit_code"] != 0):
        found.append(f"a good program did not end well: {verdicts}\n{run.stderr}")
    return found


@needs_nvcc
@unittest.skipUnless(TOOL.exists(), "needs the analyzer")
class LabelledPrograms(unittest.TestCase):
    def check(self, cases):
        self.assertGreater(len(cases), 20)
        cases = cases[::STRIDE]
        with ThreadPoolExecutor(min(4, os.cpu_count())) as pool:
            for case, found in zip(cases, pool.map(problems, cases)):
                with self.subTest(str(case.path.relative_to(ROOT))):
                    self.assertFalse(found, "\n".join(found))

    def test_bad_programs_are_confirmed(self):
        self.check([case for case in read_cases() if case.confirms])

    def test_good_programs_end_well(self):
        goods = (case for case in read_cases() if not case.alarms)
        self.check([case for case in goods if "int main" in case.path.read_text()])

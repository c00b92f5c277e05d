"""Lints every case under testdata/ and holds the findings against its labels.

testdata/README.md defines the labels.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import unittest
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LABEL = re.compile(
    r"//\s*(expect|expect-note|miss|gap|needs|severity|allow|flags|confirm):\s*(.*?)\s*$"
)
MAX_WORKERS = 4
TIMEOUT_SECONDS = 120


@dataclass
class Expectation:
    rule: str
    line: int
    severities: tuple


@dataclass
class Case:
    path: Path
    alarms: list = field(default_factory=list)
    notes: list = field(default_factory=list)
    misses: list = field(default_factory=list)
    gaps: set = field(default_factory=set)
    needs_toolkit: bool = False
    allowed: set = field(default_factory=set)
    flags: list = field(default_factory=list)
    confirms: list = field(default_factory=list)


def read_case(path):
    case = Case(path)
    severities = ("warning", "error")
    for line, text in enumerate(path.read_text().splitlines(), 1):
        match = LABEL.search(text)
        if not match:
            continue
        label, value = match.groups()
        rules = value.replace(",", " ").split()
        if label == "expect":
            case.alarms += [Expectation(rule, line, severities) for rule in rules]
        elif label == "expect-note":
            case.notes += [Expectation(rule, line, ("note",)) for rule in rules]
        elif label == "miss":
            case.misses += [Expectation(rule, line, severities) for rule in rules]
        elif label == "gap":
            case.gaps.update(rules)
        elif label == "needs":
            case.needs_toolkit = True
        elif label == "severity":
            severities = (value,)
        elif label == "allow":
            case.allowed.update(rules)
        elif label == "confirm":
            case.confirms.append((rules[0].split("|"), rules[1]))
        else:
            case.flags += shlex.split(value)
    return case


def read_cases():
    paths = (ROOT / "testdata").glob("*/*")
    return [read_case(path) for path in sorted(paths) if path.name.startswith(("bad-", "good-"))]


def meets(finding, expected, path):
    places = [finding, *finding.get("notes", [])]
    return (
        finding["rule"] == expected.rule
        and finding["severity"] in expected.severities
        and any(p["line"] == expected.line and Path(p["file"]).name == path.name for p in places)
    )


def misses(case, findings):
    for expected in case.alarms + case.notes:
        if not any(meets(finding, expected, case.path) for finding in findings):
            yield f"line {expected.line}: no {' or '.join(expected.severities)} of {expected.rule}"


def false_alarms(case, alarms):
    room = Counter(expected.rule for expected in case.alarms)
    for alarm in alarms:
        room[alarm["rule"]] -= 1
        if room[alarm["rule"]] < 0 and alarm["rule"] not in case.allowed:
            yield f"line {alarm['line']}: false alarm of {alarm['rule']}: {alarm['message']}"


def coverage_faults(case, report, options):
    kernels = [kernel for file in report["files"] for kernel in file["kernels"]]
    gaps = [gap for kernel in kernels for gap in kernel["coverage"]["gaps"]]
    for missed in case.misses:
        if any(meets(finding, missed, case.path) for finding in report["findings"]):
            yield f"line {missed.line}: {missed.rule} is found now; label it `expect`"
        elif not gaps:
            yield f"line {missed.line}: {missed.rule} is missed in a kernel that passes for checked"
    kinds = {gap["kind"] for gap in gaps}
    # The toolkit has bodies for functions that the bundled headers only declare.
    fits = kinds == case.gaps if options or case.needs_toolkit else kinds <= case.gaps
    if not case.alarms and not case.misses and not fits:
        told = [(gap["kind"], gap["line"], gap["message"]) for gap in gaps]
        yield f"the gaps are not {case.gaps}: {told}"


def problems(case, options):
    """Lints the case and lists each way in which the result differs from its labels."""
    cudalint = Path(os.environ["CUDALINT_BUILD"]).resolve() / "cudalint"
    command = [cudalint, "--format", "json", *options, case.path, "--", *case.flags]
    run = subprocess.run(
        command,
        cwd=ROOT,
        env={**os.environ, "CUDALINT_CHECK_IR": "1"},
        capture_output=True,
        text=True,
        timeout=TIMEOUT_SECONDS,
        check=False,
    )
    # A sanitizer that stops the program also exits with 1, but leaves no report.
    if run.returncode not in (0, 1) or not run.stdout:
        return [f"exit status {run.returncode}: {run.stderr}"]

    report = json.loads(run.stdout)
    alarms = [finding for finding in report["findings"] if finding["severity"] != "note"]
    found = [*misses(case, report["findings"]), *false_alarms(case, alarms)]
    found += coverage_faults(case, report, options)
    if {file["status"] for file in report["files"]} != {"complete"}:
        found.append(f"not understood in full: {report['files']}")
    if run.returncode != (1 if alarms else 0):
        found.append(f"exit status {run.returncode} with {len(alarms)} alarms: {run.stderr}")
    return found


class LabelledCases(unittest.TestCase):
    def check_cases(self, *options):
        cases = [c for c in read_cases() if not (c.needs_toolkit and "--no-toolkit" in options)]
        self.assertTrue(cases)
        with ThreadPoolExecutor(min(MAX_WORKERS, os.cpu_count())) as pool:
            results = [pool.submit(problems, case, options) for case in cases]
            for case, result in zip(cases, results):
                with self.subTest(str(case.path.relative_to(ROOT))):
                    if result.result():
                        self.fail("\n".join(result.result()))

    def test_only_bad_cases_expect_an_alarm(self):
        for case in read_cases():
            self.assertEqual(
                bool(case.alarms or case.misses), case.path.name.startswith("bad-"), case.path
            )

    def test_with_bundled_declarations(self):
        self.check_cases("--no-toolkit")

    @unittest.skipIf(os.getenv("CUDALINT_QUICK_TESTS"), "CUDALINT_QUICK_TESTS is set")
    @unittest.skipUnless(shutil.which("nvcc"), "nvcc is not on PATH")
    def test_with_toolkit(self):
        self.check_cases()

"""What the verifier's script tests share: findings made without the analyzer, and a way to run."""

import ctypes
import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ.get("CUDALINT_BUILD", "build")).resolve()
VERIFY = BUILD / "cudalint-verify"
PROGRAMS = Path(__file__).resolve().parent / "programs"
needs_nvcc = unittest.skipUnless(shutil.which("nvcc"), "needs nvcc")


def has_gpu():
    try:
        return ctypes.CDLL("libcuda.so.1").cuInit(0) == 0
    except OSError:
        return False


def span(source, first, last=None):
    return {"file": str(source), "line": first, "column": 1, "end_line": last or first}


def kernels_in(source):
    """Each kernel that starts a line, and ends with a brace that starts one."""
    text = source.read_text()
    kernels = []
    for match in re.finditer(r"^__global__ void (\w+)\(([^{]*?)\) \{$.*?^\}", text, re.M | re.S):
        parameters = []
        for declaration in filter(None, match[2].split(", ")):
            type_name, name = re.fullmatch(r"(.*?) ?(\w+)", declaration).groups()
            kind = "pointer" if "*" in type_name else "scalar" if type_name.islower() else "other"
            parameters.append({"name": name, "type": type_name, "kind": kind})
        lines = (text.count("\n", 0, at) + 1 for at in match.span())
        kernels.append(
            {**span(source, *lines), "name": match[1], "spelling": match[1]}
            | {"parameters": parameters}
        )
    return kernels


def finding(source, rule, kernel, writer=False, lock=None):
    """A finding at the lines of `kernel` that end with "// flagged"."""
    at = next(k for k in kernels_in(source) if k["name"] == kernel)
    text = source.read_text().splitlines()
    lines = [n for n in range(at["line"], at["end_line"]) if text[n - 1].endswith("// flagged")]
    place = span(source, lines[0], lines[-1])
    roles = ["loop", "poll", *(["writer"] if writer else [])]
    result = {**place, "rule": rule, "severity": "warning", "message": "m", "kernels": [kernel]}
    result["sites"] = [{**place, "role": role, "name": "flag"} for role in roles]
    if lock:
        result["lock"] = {"free_at_zero": lock == "free"}
    return result


def described(source):
    has_main = "int main(" in source.read_text()
    return {"file": str(source), "has_main": has_main, "kernels": kernels_in(source)}


class VerifierTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        self.temporary = self.folder / "temporary"
        self.temporary.mkdir()
        self.environment = {**os.environ, "TMPDIR": str(self.temporary)}
        self.program = VERIFY

    def command(self, source, findings, *options):
        path = self.folder / "findings.json"
        path.write_text(
            json.dumps({"version": 1, "findings": findings, "files": [described(source)]})
        )
        return [self.program, "--findings", path, "--format", "json", *options]

    def verify(self, source, findings, *options):
        """Sets `done` and `report`, and returns the first finding's verdict."""
        self.done = subprocess.run(
            self.command(source, findings, *options),
            env=self.environment,
            capture_output=True,
            text=True,
            timeout=120,
        )
        self.assertEqual(list(self.temporary.iterdir()), [])
        self.report = json.loads(self.done.stdout) if self.done.stdout else {"findings": []}
        return self.report["findings"][0]["verdict"] if self.report["findings"] else None

    def assert_verdict(self, verdict, status, pattern, **fields):
        context = f"{verdict}\n{self.done.stderr}"
        self.assertIsNotNone(verdict, context)
        expected = {"status": status, **fields}
        self.assertEqual({key: verdict.get(key) for key in expected}, expected, context)
        self.assertRegex(verdict["evidence"], pattern)

    def nvcc(self, *words):
        output = self.folder / f"built{len(list(self.folder.iterdir()))}"
        subprocess.run(["nvcc", "-o", output, *words], check=True)
        return output

"""Runs cudalint in a folder of its own."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ["CUDALINT_BUILD"]).resolve()
TOOL = BUILD / "cudalint"
needs_nvcc = unittest.skipUnless(shutil.which("nvcc"), "needs nvcc")
slow = unittest.skipIf(os.getenv("CUDALINT_QUICK_TESTS"), "CUDALINT_QUICK_TESTS is set")
POLL = "__global__ void wait(int *flag) {\n  while (!*flag) {}\n}\n"
SPIN = """__global__ void add(int *lock, int *sum) {
  while (atomicCAS(lock, 0, 1)) {}
  atomicAdd(sum, 1);
  atomicExch(lock, 0);
}
"""
LOCK = """__global__ void add(int *lock, int *sum) {
  if (threadIdx.x == 0) {
    while (atomicCAS(lock, 0, 1)) {}
    *sum += 1;
    atomicExch(lock, 0);
  }
}
"""
GRID = """#include <cooperative_groups.h>
template <int N> __global__ void phase(int) { cooperative_groups::this_grid().sync(); }
template __global__ void phase<1>(int);
__global__ void step(int both) { if (both) cooperative_groups::this_grid().sync(); }
"""


class InFolder(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()
        self.environment = dict(os.environ)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return name

    def read(self, name):
        return (self.folder / name).read_bytes()

    def run_tool(self, *words):
        return self.start(TOOL, *words)

    def succeed(self, *words):
        run = self.start(*words)
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        return run.stdout

    def git(self, *words):
        return self.start("git", "-c", "user.name=test", "-c", "user.email=test@invalid", *words)

    def start(self, *words):
        return subprocess.run(
            words,
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=900,
            check=False,
        )

    def report(self, *words):
        return json.loads(self.run_tool("--no-toolkit", "--format=json", *words).stdout)

    def places(self, *words):
        return [(f["rule"], f["file"], f["line"]) for f in self.report(*words)["findings"]]

    def assert_refused(self, cause, *words):
        run = self.run_tool(*words)
        self.assertEqual(run.returncode, 2)
        self.assertIn(cause, run.stderr)

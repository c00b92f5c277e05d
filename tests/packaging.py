"""pre-commit, pip and the GitHub action, each from a copy of the project."""

import os
import shutil
import sys
import unittest
from pathlib import Path

from tests.support import BUILD, LOCK, POLL, ROOT, InFolder, slow

PRE_COMMIT = Path(sys.executable).parent / "pre-commit"


@slow
@unittest.skipUnless(PRE_COMMIT.exists(), "needs tests/requirements.txt")
class Packaging(InFolder):
    def setUp(self):
        super().setUp()
        self.outside = self.folder
        self.copy = self.outside / "cudalint"
        shutil.copytree(
            ROOT, self.copy, ignore=lambda folder, _: self.made() if folder == str(ROOT) else []
        )
        self.folder = self.copy
        self.commit_all()
        self.folder = self.outside / "user"
        self.folder.mkdir()
        self.environment["PRE_COMMIT_HOME"] = str(self.outside / "hooks")

    @staticmethod
    def made():
        folders = [path.name for path in ROOT.iterdir() if path.is_dir()]
        return [name for name in folders if name.startswith(("build", "."))]

    def commit_all(self):
        self.git("init")
        self.git("add", "--all")
        return self.git("commit", "--message=change")

    def check_hook(self, hook):
        revision = self.succeed("git", "-C", self.copy, "rev-parse", "HEAD").strip()
        self.write(
            ".pre-commit-config.yaml",
            f"repos:\n- repo: {self.copy.as_uri()}\n  rev: {revision}\n"
            f"  hooks:\n  - id: {hook}\n    args: [--no-toolkit, --, -arch=sm_60]\n",
        )
        self.git("init")
        self.succeed(PRE_COMMIT, "install")
        self.write("my kernel.cu", POLL)
        refused = self.commit_all()
        self.assertEqual(refused.returncode, 1)
        self.assertIn("my kernel.cu:2:3: error:", refused.stderr)
        self.write("my kernel.cu", "__global__ void k(Unknown *) {}\n")
        accepted = self.commit_all()
        self.assertEqual(accepted.returncode, 0)
        self.assertIn("my kernel.cu: partial:", accepted.stderr)

    def assert_stands_alone(self, prefix):
        loaded = self.succeed("ldd", prefix / "lib/cudalint/libcudalint-analysis.so")
        for name in ("libclang", "libLLVM", "libjansson"):
            self.assertRegex(loaded, f"{name}[^ ]* => {prefix}/")
        self.write("a.cu", "#include <stddef.h>\n" + POLL)
        self.environment["LIBCLANG_LOGGING"] = "1"
        run = self.start(prefix / "bin/cudalint", "verify", "--no-toolkit", "--no-cache", "a.cu")
        self.assertIn("verdict:", run.stdout)
        self.assertIn(f"-resource-dir {prefix}/", run.stderr)

    def test_the_hook_that_pre_commit_builds_with_pip(self):
        self.check_hook("cudalint")
        (prefix,) = (self.outside / "hooks").glob("repo*/py_env*")
        self.assert_stands_alone(prefix)

    def test_the_system_hook(self):
        self.environment["PATH"] = f"{BUILD}:{os.environ['PATH']}"
        self.check_hook("cudalint-system")

    def test_the_steps_of_the_action(self):
        import yaml

        self.write("my kernel.cu", POLL)
        files = {f"GITHUB_{name}": str(self.outside / name) for name in ("OUTPUT", "PATH", "ENV")}
        self.environment |= {
            **files,
            "GITHUB_ACTION_PATH": str(self.copy),
            "RUNNER_TEMP": str(self.outside / "temp"),
            "PATH": f"{self.outside}/temp/cudalint/bin:{os.environ['PATH']}",
            "ARGS": "--no-toolkit 'my kernel.cu' -DX=$(touch${IFS}expanded)",
            "SARIF": "out.sarif",
            "MODE": "lint",
        }
        steps = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
        runs = [
            self.start("bash", "-eo", "pipefail", "-c", step["run"])
            for step in steps
            if "run" in step
        ]
        self.assertEqual([run.returncode for run in runs], [0, 0, 1], runs)
        self.assertRegex(runs[-1].stdout, "^::error file=my kernel.cu,line=2")
        self.assertIn(b"plain-poll", self.read("out.sarif"))
        self.assertFalse((self.folder / "expanded").exists())
        self.assert_stands_alone(self.outside / "temp/cudalint")
        if shutil.which("nvcc"):
            self.write("lock.cu", LOCK)
            for mode in ("deep", "verify"):
                self.environment |= {"MODE": mode, "ARGS": "lock.cu"}
                self.start("bash", "-eo", "pipefail", "-c", steps[5]["run"])
                self.assertIn(b'"confirmed"', self.read("out.sarif"))
                (self.folder / "out.sarif").unlink()

    def test_findings_do_not_cost_the_action_its_caches_or_its_upload(self):
        import yaml

        steps = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
        lint = [step.get("id") for step in steps].index("lint")
        self.assertEqual(steps[lint - 1]["uses"], "actions/cache/save@v4")
        self.assertEqual(["!cancelled()" in step["if"] for step in steps[lint + 1 :]], [True] * 2)

    def test_pip_brings_all_that_verify_needs(self):
        folders = os.environ["PATH"].split(":")
        self.environment = {k: v for k, v in self.environment.items() if "CUDA" not in k} | {
            "PATH": ":".join(folder for folder in folders if not Path(folder, "nvcc").exists()),
            "CMAKE_ARGS": "-DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON",
        }
        prefix = self.outside / "environment"
        self.succeed(sys.executable, "-m", "venv", prefix)
        url = f"git+file://localhost{self.copy}"
        self.succeed(prefix / "bin/pip", "install", f"cudalint[cuda] @ {url}")
        (wheel,) = prefix.glob("lib/*/site-packages/cudalint-*/WHEEL")
        self.assertRegex(wheel.read_text(), r"Tag: py3-none-manylinux_2_\d+_")
        self.write("lock.cu", LOCK)
        self.environment["LIBCLANG_LOGGING"] = "1"
        for mode in ("verify", "--deep"):
            run = self.start(prefix / "bin/cudalint", mode, "--no-cache", "lock.cu")
            self.assertIn("verdict: confirmed (race)", run.stdout, run.stderr)
            self.assertIn("site-packages/nvidia/cu13/include", run.stderr)

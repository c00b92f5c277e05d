"""--fix and --diff."""

import shutil

from tests.support import LOCK, POLL, ROOT, TOOL, InFolder, needs_nvcc, slow

FIXED = LOCK.replace(
    "    *sum += 1;\n", "    __threadfence();\n    *sum += 1;\n    __threadfence();\n"
)


class Fixes(InFolder):
    def assert_fixed(self, before, after, head="__global__ void k(int *l, int *s) { "):
        self.write("a.cu", f"{head}{before} }}\n")
        self.run_tool("--no-toolkit", "--fix", "-arch=sm_80", "a.cu")
        self.assertEqual(self.read("a.cu").decode(), f"{head}{after} }}\n")

    def test_bytes_line_ends_mode_and_links_are_kept(self):
        def saved(text):
            return b"\xef\xbb\xbf// caf\xe9\r\n" + text.replace("\n", "\r\n").encode()

        path = self.folder / self.write("real file.cu", saved(LOCK))
        path.chmod(0o640)
        (self.folder / "link.cu").symlink_to(path)
        for _ in range(2):
            self.succeed(TOOL, "--no-toolkit", "--fix", "link.cu")
            self.assertEqual(path.read_bytes(), saved(FIXED))
        self.assertEqual(path.stat().st_mode & 0o777, 0o640)

    def test_the_diff_applies_and_changes_nothing_itself(self):
        run = self.run_tool("--no-toolkit", "--diff", self.write('my "a".cu', LOCK))
        self.assertEqual((run.returncode, self.read('my "a".cu')), (1, LOCK.encode()))
        self.succeed("git", "apply", self.write("patch", run.stdout))
        self.assertEqual(self.read('my "a".cu'), FIXED.encode())

    def test_fences(self):
        self.assert_fixed(
            "if (!atomicCAS(l, 0, 1)) { ++*s; *l = 0; }",
            "if (!atomicCAS(l, 0, 1)) { __threadfence(); ++*s; __threadfence(); "
            "atomicExch(l, 0); }",
        )
        self.assert_fixed(
            "while (atomicExch(l, 1)); __threadfence_block(); if (++*s) atomicExch(l, 0);",
            "while (atomicExch(l, 1)); __threadfence(); "
            "if (++*s) { __threadfence(); atomicExch(l, 0); }",
        )

    def test_a_lock_within_a_block_gets_block_fences(self):
        self.assert_fixed(
            "while (atomicCAS(&l, 0, 1)); ++s; atomicExch(&l, 0);",
            "while (atomicCAS(&l, 0, 1)); __threadfence_block(); ++s; "
            "__threadfence_block(); atomicExch(&l, 0);",
            head="__global__ void k() { __shared__ int l, s; ",
        )

    def test_polls(self):
        self.assert_fixed("while (!*l);", "while (!*(volatile int *)l);")
        self.assert_fixed("while (8/l[1] < 2);", "while (8/(*(volatile int *)&l[1]) < 2);")
        self.assert_fixed("while (!__ldg(l + 1));", "while (!*(volatile int *)(l + 1));")

    def test_macro_bodies_and_suppressed_findings_are_left(self):
        for text in (
            "#define WAIT(p) while (!*p)\n__global__ void k(int *flag) { WAIT(flag); }\n",
            POLL.replace("{}", "{} // cudalint-ignore[plain-poll]"),
        ):
            self.run_tool("--no-toolkit", "--fix", self.write("a.cu", text))
            self.assertEqual(self.read("a.cu"), text.encode())

    @slow
    @needs_nvcc
    def test_the_fixed_cases_compile_and_stay_fixed(self):
        fixed = []
        for case in sorted(ROOT.glob("testdata/*/bad-*.cu")):
            if "// flags:" in case.read_text():
                continue
            shutil.copy(case, self.folder / "a.cu")
            before = self.report("a.cu")["findings"]
            if not any("edits" in f and f["severity"] != "note" for f in before):
                continue
            with self.subTest(case.name):
                after = self.report("--fix", "a.cu")
                left = [f for f in after["findings"] if f["severity"] != "note"]
                self.assertNotEqual(self.read("a.cu"), case.read_bytes())
                self.assertEqual([f for f in left if "edits" in f], [])
                self.assertLess(len(left), len(before))
                self.assertEqual(after["files"][0]["status"], "complete")
                fixed.append(self.read("a.cu").decode())
        simple = [text for text in fixed if "#include" not in text]
        self.assertGreater(len(simple), 20)
        self.write("all.cu", "".join(f"namespace n{i} {{\n{t}}}\n" for i, t in enumerate(simple)))
        self.succeed("nvcc", "-arch=sm_90", "-ptx", "--extended-lambda", "all.cu")

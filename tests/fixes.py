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

    def test_a_barrier_goes_where_every_thread_comes(self):
        head = "__global__ void k(int *v) { __shared__ int s[256]; int t = threadIdx.x; "
        self.assert_fixed(
            "s[t] = v[t]; v[t] = s[255 - t];",
            "s[t] = v[t]; __syncthreads(); v[t] = s[255 - t];",
            head,
        )
        self.assert_fixed(
            "s[t] = v[t]; if (t < 9) v[t] = s[255 - t];",
            "s[t] = v[t]; __syncthreads(); if (t < 9) v[t] = s[255 - t];",
            head,
        )

    def test_no_barrier_goes_where_only_some_threads_come(self):
        body = "if (t < 200) { s[t] = v[t]; v[t] = s[199 - t]; }"
        head = "__global__ void __launch_bounds__(256) k(int *v) { __shared__ int s[256]; "
        head += "int t = threadIdx.x; "
        self.assert_fixed(body, body, head)
        self.assertEqual([rule for rule, _, _ in self.places("a.cu")], ["shared-race"])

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

    def fixed(self, text, *words):
        self.run_tool("--no-toolkit", "--fix", "-arch=sm_80", self.write("a.cu", text), *words)
        return self.read("a.cu").decode()

    def test_a_type_that_may_change_is_not_spelled_out(self):
        for head, parameter in (
            ("#define WORD int\n", "WORD *flag"),
            ("typedef int Word;\n", "Word *flag"),
            ("namespace job { enum State { IDLE }; }\n", "job::State *flag"),
            ("template <class T>\n", "T *flag"),
            ("", "\n#ifdef WIDE\nlong *flag\n#else\nint *flag\n#endif\n"),
        ):
            text = head + POLL.replace("int *flag", parameter)
            text += "void f(int *p) { wait<<<1, 1>>>(p); }" * ("template" in head)
            self.assertIn("while (!*(volatile __typeof__(*flag) *)flag)", self.fixed(text))
        text = "#define WORD int\n" + LOCK.replace("int *lock", "WORD *lock")
        fixed = self.fixed(text.replace("atomicExch(lock, 0)", "*lock = 0"))
        self.assertIn("*(volatile __typeof__(*lock) *)lock = 0;", fixed)

    def test_a_statement_keeps_its_place_under_other_macros(self):
        for guard in ("#ifdef LAST\nif (*sum > 9)\n#endif\n", "IF_LAST "):
            text = "#define IF_LAST\n" + LOCK.replace("    atomicExch", guard + "atomicExch")
            self.assertIn(guard + "{ __threadfence(); atomicExch(lock, 0); }", self.fixed(text))

    def test_a_fence_follows_a_case_label(self):
        self.assert_fixed(
            "while (atomicExch(l, 1)); __threadfence(); "
            "switch (++*s) { default: atomicExch(l, 0); }",
            "while (atomicExch(l, 1)); __threadfence(); "
            "switch (++*s) { default: __threadfence(); atomicExch(l, 0); }",
        )

    def test_code_that_the_host_compiles_gets_no_fence(self):
        section = "{ while (atomicCAS(l, 0, 1)); ++*s; atomicExch(l, 0); }"
        for marks, is_fixed in (("__host__ __device__", False), ("__device__", True)):
            text = f"""template <class F> __global__ void k(F f) {{ if (!threadIdx.x) f(); }}
                void run(int *l, int *s) {{ k<<<2, 1>>>([=] {marks} {section}); }}"""
            self.assertEqual("__threadfence" in self.fixed(text), is_fixed)

    def test_a_bad_edit_costs_only_itself_also_in_a_partial_file(self):
        hiding = "namespace own {\nstruct __threadfence;\n" + LOCK + "}\n"
        for rest in ("", "__global__ void other(Unknown *) {}\n"):
            self.write("a.cu", hiding + LOCK + rest)
            run = self.run_tool("--no-toolkit", "--fix", "a.cu", self.write("b.cu", LOCK))
            self.assertEqual(self.read("a.cu").decode(), hiding + FIXED + rest)
            self.assertEqual(self.read("b.cu").decode(), FIXED)
            self.assertEqual(run.stderr.count("a.cu:6: the fix was left out"), 1, run.stderr)

    def test_only_the_projects_own_files_are_edited(self):
        others = ("out.cuh", "p/vendor/v.cuh", "p/sub/s.cuh", "linked.cu")
        for index, name in enumerate((*others, "p/own.cuh")):
            self.write(name, LOCK.replace("add", f"add{index}"))
        self.git("init", "p")
        self.git("init", "p/sub")
        self.write("p/.cudalint.yaml", "exclude: [vendor/]\n")
        self.write("p/vendor/.cudalint.yaml", "")
        names = ("../out.cuh", "vendor/v.cuh", "sub/s.cuh", "own.cuh")
        self.write("p/a.cu", "".join(f'#include "{name}"\n' for name in names))
        (self.folder / "p/link.cu").symlink_to("../linked.cu")
        findings = self.report("--fix", "p")["findings"]
        self.assertEqual([b"fence" in self.read(name) for name in others], [False] * 4)
        self.assertIn(b"fence", self.read("p/own.cuh"))
        self.assertEqual(["edits" in finding for finding in findings], [False] * 4)

    def test_a_fix_that_would_leave_the_bug_is_not_offered(self):
        for text in (
            """__global__ void k(int *flag, int *data) {
              if (blockIdx.x) { while (!*flag) {} data[1] = data[0]; }
              else { data[0] = 1; __threadfence(); *flag = 1; } }""",
            """__global__ void set(int *flag, int *data) { data[0] = 1; *flag = 1; }
              __global__ void get(int *flag, int *data) { while (!*flag) {} data[1] = data[0]; }""",
            LOCK.replace("*sum += 1", "*sum = __ldg(sum) + 1"),
        ):
            self.assertEqual(self.fixed(text), text)
            self.assertTrue(self.places("a.cu"))

    def test_a_plain_store_that_only_resets_the_flag_does_not_stop_the_fix(self):
        self.assert_fixed("while (!*l); *l = 0;", "while (!*(volatile int *)l); *l = 0;")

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

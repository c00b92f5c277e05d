"""The command line, as a user or a script meets it."""

import re
from pathlib import Path

from tests.support import GRID, POLL, ROOT, SPIN, InFolder


class Commands(InFolder):
    def test_text_report(self):
        run = self.run_tool("--no-toolkit", self.write("a.cu", POLL))
        self.assertEqual(run.returncode, 1)
        self.assertEqual(
            run.stdout,
            "a.cu:2:3: error: this loop waits for '*flag' to change, but reads it with a plain "
            "load, which the compiler may take out of the loop; the wait may never end, or be "
            "dropped [plain-poll]\n"
            "    2 |   while (!*flag) {}\n"
            "      |   ^~~~~~~~~~~~~~~~~\n"
            "  fix: read it through a pointer to volatile, or with cuda::atomic_ref's load()\n",
        )

    def test_the_lowest_target_sets_the_severity(self):
        self.write("a.cu", SPIN)
        both = ["--", "-gencode", "arch=compute_90,code=sm_90", "-gencode=arch=compute_61"]
        for flags, severity, status in (
            ([], "warning", 1),
            (["-arch=sm_60"], "error", 1),
            (["-arch", "sm_80"], "note", 0),
            (both, "error", 1),
        ):
            run = self.run_tool("--no-toolkit", "a.cu", *flags)
            self.assertEqual(run.returncode, status)
            self.assertRegex(run.stdout, f"a.cu:2:3: {severity}: .*-arch")

    def test_select_and_ignore(self):
        self.write("a.cu", POLL + SPIN)
        self.assertEqual(self.places("--select=warp-spin", "a.cu"), [("warp-spin", "a.cu", 5)])
        self.assertEqual(self.places("--ignore", "warp-spin", "a.cu"), [("plain-poll", "a.cu", 2)])

    def test_sources_may_follow_the_flags(self):
        self.write("a.cu", f"#ifdef ON\n{POLL}#endif\n")
        self.assertEqual(self.places("--", "-O3", "-DON", "a.cu"), [("plain-poll", "a.cu", 3)])

    def test_extended_lambdas_need_no_flag(self):
        self.write("a.cu", f"#ifdef __CUDACC_EXTENDED_LAMBDA__\n{POLL}#endif\n")
        self.assertEqual(len(self.places("a.cu")), 1)
        self.assertEqual(len(self.places("a.cu", "--", "--extended-lambda")), 1)

    def test_bad_usage(self):
        self.assert_refused("no CUDA sources")
        self.assert_refused("no rule 'spin'", "--select=spin", "a.cu")
        self.assert_refused("no rule 'spin'", "explain", "spin")
        self.assert_refused("unknown option '--fast'", "--fast", "a.cu")
        self.assert_refused("cudalint verify", "--all", "a.cu")
        self.assert_refused("not an architecture", "-arch=volta", "a.cu")

    def test_print_ir(self):
        run = self.run_tool("--no-toolkit", "--print-ir", self.write("a.cu", SPIN))
        self.assertEqual(run.returncode, 0)
        self.assertRegex(run.stdout, r"(?s)^kernel add\n.*atomic.cas.relaxed.device lock 1 0")

    def test_each_rule_has_a_page_whose_examples_hold(self):
        rules = [line.split()[0] for line in self.run_tool("rules").stdout.splitlines()]
        self.assertCountEqual(rules, [path.parent.name for path in ROOT.glob("rules/*/check.c")])
        for rule in rules:
            page = self.run_tool("explain", rule).stdout
            bad, good = re.findall(r"(?s)```cuda\n(.*?)```", page)
            self.assertEqual([p[0] for p in self.places(self.write("bad.cu", bad))], [rule])
            self.assertEqual(self.places(self.write("good.cu", good)), [])


class Suppressions(InFolder):
    def is_reported(self, above="", beside=""):
        text = f"__global__ void wait(int *flag) {{\n{above}\n  while (!*flag) {{}} {beside}\n}}\n"
        return bool(self.places("--select=plain-poll", self.write("a.cu", text)))

    def test_comments_that_suppress(self):
        self.assertFalse(self.is_reported(beside="// cudalint-ignore[plain-poll]"))
        self.assertFalse(self.is_reported(beside="/* cudalint-ignore[warp-spin, plain-poll] */"))
        self.assertFalse(self.is_reported(above="\t// cudalint-ignore[plain-poll] set up front\r"))
        self.assertFalse(self.is_reported(beside="// NOLINT(bugprone-x,cudalint-plain-poll)"))
        self.assertFalse(self.is_reported(above="// NOLINTNEXTLINE(cudalint-*)"))

    def test_comments_that_do_not(self):
        self.assertTrue(self.is_reported(beside="// cudalint-ignore[warp-spin]"))
        self.assertTrue(self.is_reported(above="int x; // cudalint-ignore[plain-poll]"))
        self.assertTrue(self.is_reported(above="// NOLINT(cudalint-plain-poll)"))
        self.assertTrue(self.is_reported(beside="// NOLINT"))
        self.assertTrue(self.is_reported(beside='printf("// cudalint-ignore[plain-poll]");'))


class SeveralFiles(InFolder):
    def test_a_folder_gives_its_cuda_sources(self):
        for name in ("src/b.cu", "src/sub/a.cuh", "src/c.h", "src/.old/d.cu", "src/notes.txt"):
            self.write(name, POLL)
        self.write("src/plain.cpp", "int f();\n")
        files = [file["file"] for file in self.report("src", "./src/b.cu")["files"]]
        self.assertEqual(files, ["src/b.cu", "src/c.h", "src/sub/a.cuh"])

    def test_a_header_is_reported_once(self):
        self.write("wait.cuh", "__device__ inline void wait(int *flag) { while (!*flag) {} }\n")
        self.write("a.cu", '#include "wait.cuh"\n__global__ void a(int *p) { wait(p); }\n')
        self.write("b/b.cu", '#include "../wait.cuh"\n__global__ void b(int *p) { wait(p); }\n')
        (finding,) = self.report(".")["findings"]
        self.assertEqual(finding["kernels"], ["a", "b"])

    def test_a_system_header_is_not_reported(self):
        self.write("lib/wait.h", "__device__ inline void wait(int *flag) { while (!*flag) {} }\n")
        self.write("a.cu", "#include <wait.h>\n__global__ void a(int *p) { wait(p); }\n")
        self.assertEqual(len(self.places("-Ilib", "a.cu")), 1)
        self.assertEqual(self.places("-isystem", "lib", "a.cu"), [])

    def test_launches_in_another_file(self):
        self.write("kernels.cu", GRID)
        self.write(
            "main.cu",
            "__global__ void step(int); template <int> __global__ void phase(int);\n"
            "int main() {\n step<<<2, 1>>>(0);\n step<<<2, 1>>>(1);\n phase<1><<<2, 1>>>(0);\n}\n",
        )
        expected = [("grid-sync-launch", "main.cu", line) for line in (4, 5)]
        self.assertEqual(self.places("main.cu", "kernels.cu"), expected)

    def test_a_launch_in_another_file_can_clear_a_kernel(self):
        self.write("add.cuh", SPIN)
        self.write("main.cu", '#include "add.cuh"\nvoid f(int *p) { add<<<9, 1>>>(p, p + 1); }\n')
        self.assertEqual(len(self.places("add.cuh")), 1)
        self.assertEqual(self.places("add.cuh", "main.cu"), [])


class OddInput(InFolder):
    def outcome(self, text):
        report = self.report(self.write("a.cu", text))
        (file,) = report["files"]
        return file["status"], file.get("reason", ""), len(report["findings"])

    def assert_outcome(self, text, status, cause, findings):
        outcome = self.outcome(text)
        self.assertEqual((outcome[0], outcome[2]), (status, findings), outcome)
        self.assertIn(cause, outcome[1])

    def test_files_as_people_save_them(self):
        text = "__global__ void wait(int *flag) {\twhile (!*flag) {} }\n// caf\xe9\n"
        for name, data in (
            ("bom.cu", text.encode("utf-8-sig")),
            ("crlf.cu", text.replace("\n", "\r\n").encode()),
            ("latin.cu", text.encode("latin-1")),
            ('my "\xe9" %s file.cu', text.encode()),
        ):
            (finding,) = self.report(self.write(name, data))["findings"]
            self.assertEqual((finding["file"], finding["line"], finding["column"]), (name, 1, 35))

    def test_what_is_not_source(self):
        self.assert_outcome("", "complete", "", 0)
        self.assert_outcome(b"\x7fELF\0\0", "failed", "binary", 0)
        self.assert_outcome(POLL.encode("utf-16"), "failed", "UTF-16", 0)
        self.assert_outcome(b" " * (33 << 20), "failed", "32 MiB", 0)
        self.assert_refused("No such file", "absent.cu")
        self.assert_refused("no CUDA sources", str(Path(self.write("docs/a.txt", "")).parent))

    def test_a_syntax_error_costs_only_its_kernel(self):
        self.assert_outcome("__global__ void k() { int x = ; }\n" + POLL, "partial", "a.cu:1:", 1)
        self.assertEqual(self.run_tool("--no-toolkit", "--ignore=plain-poll", "a.cu").returncode, 0)
        self.assert_refused("partial", "--no-toolkit", "--strict", "a.cu")

    def test_a_missing_header_matters_if_device_code_needs_it(self):
        head = '#include "absent.h"\n' + POLL
        self.assert_outcome(head + "int main() { return helper(); }", "complete", "", 1)
        self.assert_outcome(head + "__global__ void k(Thing *) {}", "partial", "absent.h", 1)
        self.assert_outcome(head + "void f() { wait<<<N, 1>>>(0); }", "partial", "absent.h", 1)

    def test_dropped_code_gives_no_finding(self):
        text = "__global__ void k(int *p) { Ref r(p); int v = *p; while (!v) { v = r.load(); } }"
        self.assert_outcome(text, "partial", "'Ref'", 0)

    def test_deep_nesting(self):
        def nested(depth):
            return f"__global__ void k(int *p) {'{' * depth} while (!*p); {'}' * depth}"

        self.assert_outcome(nested(2000), "complete", "", 1)
        self.assert_outcome(nested(10000), "partial", "nesting", 0)

    def test_recursion(self):
        text = """__device__ void b(int *);
            __device__ void a(int *p) { while (*p) {} b(p); }
            __device__ void b(int *p) { a(p + 1); a(p + 2); }
            __global__ void k(int *p) { a(p); }"""
        self.assert_outcome(text, "complete", "", 1)

    def test_a_call_tree_that_doubles_thirty_times(self):
        def tree(leaf):
            calls = (f"void f{i + 1}(int *p) {{ f{i}(p); f{i}(p + 1); }}" for i in range(30))
            parts = [f"__device__ void f0(int *p) {{ {leaf} }}", *calls]
            return "\n__device__ ".join(parts) + "__global__ void k(int *p) { f30(p); }"

        self.assert_outcome(tree("*p += 1;"), "partial", "too many", 0)
        self.assert_outcome(tree("while (*p) {}"), "partial", "too many", 1)
        self.assert_outcome(tree("__syncthreads();"), "partial", "too many", 0)

    def test_a_crash_in_libclang_costs_one_file(self):
        self.write("a.cu", "#pragma clang __debug parser_crash\n")
        self.write("b.cu", POLL)
        self.assertEqual(self.places("a.cu", "b.cu"), [("plain-poll", "b.cu", 2)])
        self.assert_refused("a.cu: failed: the analysis", "--no-toolkit", "a.cu", "b.cu")

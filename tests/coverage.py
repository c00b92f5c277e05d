"""What a run says that it has examined."""

import json

from tests.support import LOCK, InFolder

CHECKED = """__global__ void reverse(int *data) {
  __shared__ int cells[64];
  cells[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = cells[63 - threadIdx.x];
}
void start(int *data) { reverse<<<1, 64>>>(data); }
"""
PARTLY = "__device__ void mystery(int *);\n__global__ void open(int *data) { mystery(data); }\n"
FAULT = LOCK.replace("__global__", "__device__") + "#define RUN add(m, t)\n"


def under(condition):
    return (
        f"#if {condition}\n{FAULT}#else\n#define RUN\n#endif\n"
        "__global__ void run(int *m, int *t) { RUN; }\n"
    )


def targets(*names):
    return ["--", *(f"-gencode=arch=compute_{name},code=sm_{name}" for name in names)]


class Coverage(InFolder):
    def lint(self, *words):
        return self.run_tool("--no-toolkit", *words)

    def coverage(self, text):
        (file,) = self.report(self.write("a.cu", text))["files"]
        return [kernel["coverage"] for kernel in file["kernels"]]

    def test_a_checked_kernel_names_its_launch(self):
        launch = "reverse<<<1, 64>>>()"
        wanted = {"status": "checked", "engine": "trial", "scenarios": [launch], "gaps": []}
        self.assertEqual(self.coverage(CHECKED), [wanted])

    def test_a_gap_has_a_kind_and_a_place(self):
        (coverage,) = self.coverage(PARTLY)
        self.assertEqual(coverage["status"], "partly")
        self.assertEqual([(g["kind"], g["line"]) for g in coverage["gaps"]], [("call", 2)])

    def test_a_function_of_numbers_is_no_gap_and_no_barrier(self):
        text = "__device__ int twist(int);\n" + CHECKED.replace("__syncthreads()", "twist(*data)")
        self.assertIn("shared-race", [rule for rule, _, _ in self.places(self.write("a.cu", text))])

    def test_the_closing_line(self):
        files = self.write("a.cu", CHECKED + PARTLY), self.write("b.cu", LOCK)
        self.assertEqual(
            self.lint(*files).stderr,
            "cudalint: 2 files, 3 kernels: 2 checked, 1 partly (see --coverage); 1 error\n",
        )
        self.assertEqual(self.lint("--quiet", *files).stderr, "")
        self.assertIn("a.cu:9: what 'mystery' does", self.lint("--coverage", *files).stderr)

    def test_min_coverage(self):
        file = self.write("a.cu", CHECKED + PARTLY)
        self.assertEqual(self.lint("--min-coverage", "50", file).returncode, 0)
        self.assert_refused("1 of 2 kernels checked", "--no-toolkit", "--min-coverage=51", file)
        self.assert_refused("from 0 to 100", "--min-coverage=101", file)

    def test_a_header_s_kernel_counts_once(self):
        self.write("k.cuh", "template <int N> __global__ void k(int *p) { p[threadIdx.x] = N; }\n")
        for size in (32, 64):
            launch = f"void f{size}(int *p) {{ k<{size}><<<1, {size}>>>(p); }}\n"
            self.write(f"{size}.cu", '#include "k.cuh"\n' + launch)
        self.assertIn("3 files, 1 kernel: 1 checked;", self.lint(".").stderr)

    def test_sarif(self):
        run = self.lint("--format=sarif", self.write("a.cu", CHECKED + PARTLY))
        (invocation,) = json.loads(run.stdout)["runs"][0]["invocations"]
        counts = {"checked": 1, "partly": 1, "unchecked": 0}
        self.assertEqual(invocation["properties"]["coverage"], counts)
        (note,) = invocation["toolExecutionNotifications"]
        self.assertEqual(note["message"]["text"], "'open' was checked only in part")

    def test_every_instantiation_is_tried(self):
        text = CHECKED.replace("__global__", "template <int N> __global__").split("void start")[0]
        text = text.replace("__syncthreads", "if (N != 19) __syncthreads")
        text += "".join(f"void f{n}(int *p) {{ reverse<{n}><<<1, 64>>>(p); }}\n" for n in range(20))
        self.assertEqual(self.places(self.write("a.cu", text)), [("shared-race", "a.cu", 5)])

    def test_a_spent_trial_makes_the_file_partial(self):
        loops = "".join(f"for (int i{n} = 0; i{n} < 5; i{n}++) " for n in range(9))
        text = CHECKED.replace("__syncthreads", loops + "__syncthreads")
        (file,) = self.report(self.write("a.cu", text))["files"]
        self.assertEqual(file["status"], "partial")
        self.assertEqual(file["kernels"][0]["coverage"]["gaps"][0]["kind"], "limit")


class Reading(InFolder):
    def is_found(self, text, *flags):
        return "lock-fence" in [r for r, _, _ in self.places(self.write("a.cu", text), *flags)]

    def status(self, text):
        return self.report(self.write("a.cu", text))["files"][0]["status"]

    def test_nvcc_s_macros(self):
        for macro, flags in {
            "__NVCC__": [],
            "__CUDA_ARCH_LIST__": [],
            "__CUDACC_RDC__": ["-rdc=true"],
            "__CUDACC_DEBUG__": ["-G"],
            "CUDA_API_PER_THREAD_DEFAULT_STREAM": ["--default-stream", "per-thread"],
            "__CUDA_ARCH_SPECIFIC__": ["-arch=sm_90a"],
            "__CUDA_ARCH_FAMILY_SPECIFIC__": ["-arch=sm_100f"],
            "__CUDA_ARCH_FEAT_SM100_ALL": ["-arch=sm_100a"],
        }.items():
            with self.subTest(macro):
                self.assertTrue(self.is_found(under(f"defined({macro})"), "--", *flags))
                self.assertEqual(self.is_found(under(f"defined({macro})")), not flags)

    def test_each_stated_target_whose_arm_differs(self):
        for condition, names in {
            "__CUDA_ARCH__ == 800": (60, 80, 90),
            "defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800": (75, 90),
            "__CUDA_ARCH__ / 10 == 86": (80, 86, 90),
            "defined(__CUDA_ARCH_FEAT_SM90_ALL)": (90, "90a", 100),
        }.items():
            with self.subTest(condition):
                self.assertTrue(self.is_found(under(condition), *targets(*names)))
                self.assertFalse(self.is_found(under(condition), *targets(names[-1])))

    def test_a_stated_arm_that_does_not_compile(self):
        text = "#if __CUDA_ARCH__ == 800\n__device__ nonsense f();\n#endif\n" + CHECKED
        (file,) = self.report(self.write("a.cu", text), *targets(80, 90))["files"]
        self.assertEqual((file["status"], file["reason"][:9]), ("partial", "for sm_80"))

    def test_a_missing_header_that_matters(self):
        self.assertEqual(self.status('#include "config.h"\n' + under("USE_LOCK")), "partial")
        self.assertEqual(self.status('#include "more.cuh"\n' + CHECKED), "partial")
        self.assertEqual(self.status('#include "all.h"\nint main() {}\n'), "partial")
        self.assertEqual(self.status('#include "log.h"\n' + CHECKED), "complete")

    def test_an_error_in_host_code_leaves_device_code_as_it_was(self):
        text = "#define NOTHING\n" + CHECKED.replace("__syncthreads();", "NOTHING")
        text += "int count(int n) { int cells[n] = {0}; return cells[0]; }\n"
        self.assertEqual(self.places(self.write("a.cu", text)), [("shared-race", "a.cu", 6)])

    def test_a_header_in_utf_16_fails_by_name(self):
        self.write("kernels.h", LOCK.encode("utf-16"))
        self.assert_refused("kernels.h: failed", "--no-toolkit", ".")

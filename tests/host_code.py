"""What lint makes of host code: libraries, PyTorch, other files, and --fix."""

import json

from tests.support import InFolder, needs_nvcc

FILL = "__global__ void fill(int *x) { x[threadIdx.x] = 1; }\n"
STREAMS = """cudaStream_t a, b; cudaStreamCreateWithFlags(&a, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&b, cudaStreamNonBlocking);"""
TORCH = "#include <torch/extension.h>\n#include <ATen/cuda/CUDAContext.h>\n" + FILL


class HostCode(InFolder):
    def found(self, text, *words):
        run = self.run_tool("--format=json", self.write("a.cu", text), *words)
        return [(f["rule"], f["severity"]) for f in json.loads(run.stdout)["findings"]]

    def assert_twins(self, text, bad, good, rule, *words):
        self.assertEqual(self.found(text.replace("@", bad), *words), [(rule, "warning")])
        self.assertEqual(self.found(text.replace("@", good), *words), [])

    def test_the_stream_is_passed(self):
        text = FILL + "void f(int *x, cudaStream_t s) { %s; %s; fill<<<1, 32, 0, s>>>(x); }\n"
        self.write("a.cu", text % ("cudaMemsetAsync(x, 0, 128)", "fill<<<1, 32>>>(x)"))
        self.run_tool("--fix", "a.cu")
        self.assertEqual(
            self.read("a.cu").decode(),
            text % ("cudaMemsetAsync(x, 0, 128, s)", "fill<<<1, 32, 0, s>>>(x)"),
        )

    def test_no_stream_is_guessed_among_two(self):
        text = FILL + (
            "void f(int *x, cudaStream_t s, cudaStream_t t) {"
            " fill<<<1, 32>>>(x); fill<<<1, 32, 0, s>>>(x); }\n"
        )
        self.assertEqual(self.found(text), [("wrong-stream", "warning")])
        self.run_tool("--fix", "a.cu")
        self.assertEqual(self.read("a.cu").decode(), text)

    def test_a_kernel_of_another_file(self):
        text = f"""__global__ void use(const int *x, int *y, int *z);
            void f(int *x, int *y, int *z) {{ {STREAMS}
              cudaMemsetAsync(@, 0, 128, a); use<<<1, 32, 0, b>>>(x, y, z); }}"""
        other = "__global__ void use(const int *x, int *y, int *z) { y[threadIdx.x] = *x; }"
        self.assert_twins(text, "x", "z", "stream-race", self.write("b.cu", other))

    def test_a_default_stream_for_each_thread(self):
        text = FILL + "void f(int *x) { cudaStream_t s; cudaStreamCreate(&s);"
        text += " fill<<<1, 32>>>(x); fill<<<1, 32, 0, s>>>(x); }"
        self.assertEqual(self.found(text), [])
        self.assertEqual(
            self.found(text, "--", "--default-stream", "per-thread"), [("stream-race", "warning")]
        )

    def test_a_cpp_file_in_a_folder(self):
        self.write(
            "src/a.cpp",
            f"""#include <cuda_runtime.h>
            void f(int *x) {{ {STREAMS}
              cudaMemsetAsync(x, 0, 128, a); cudaMemsetAsync(x, 1, 128, b); }}""",
        )
        self.assertEqual([f["rule"] for f in self.report("src")["findings"]], ["stream-race"])

    def test_a_wrapper_with_a_model(self):
        model = "clear enqueue work=fill to=$0 size=$1 stream=$2"
        self.write(".cudalint.yaml", f"primitives:\n  - {model}\n")
        text = f"""{FILL} void clear(void *, size_t, cudaStream_t);
            void f(int *x) {{ {STREAMS} clear(x, 128, a); fill<<<1, 32, 0, @>>>(x); }}"""
        self.assert_twins(text, "b", "a", "stream-race")

    def test_the_current_stream_of_pytorch(self):
        text = f"""{TORCH} void f(torch::Tensor t) {{ auto s = at::cuda::getCurrentCUDAStream();
            fill<<<1, 32, 0, s>>>(t.data_ptr<int>()); fill<<<1, 32@>>>(t.data_ptr<int>()); }}"""
        self.assert_twins(text, "", ", 0, s", "wrong-stream")
        text = TORCH + "void f(torch::Tensor t) { fill<<<1, 32>>>(t.data_ptr<int>()); }"
        self.assertEqual(self.found(text), [("wrong-stream", "note")])

    def test_the_guards_and_events_of_pytorch(self):
        text = f"""{TORCH}#include <ATen/cuda/CUDAEvent.h>\n#include <c10/cuda/CUDAGuard.h>
            void f(int *x) {{ auto own = at::cuda::getCurrentCUDAStream();
              auto side = at::cuda::getStreamFromPool(); at::cuda::CUDAEvent done;
              {{ c10::cuda::CUDAStreamGuard guard(side);
                 fill<<<1, 32, 0, at::cuda::getCurrentCUDAStream()>>>(x); }}
              done.record(side); @;
              fill<<<1, 32, 0, at::cuda::getCurrentCUDAStream()>>>(x); }}"""
        self.assert_twins(text, "", "done.block(own)", "stream-race")

    @needs_nvcc
    def test_a_global_handle_has_the_stream_that_it_is_given_elsewhere(self):
        text = f"""#include <cublas_v2.h>\n{FILL} cublasHandle_t h; cudaStream_t own, side;
            void set_up() {{ cudaStreamCreate(&own); cudaStreamCreate(&side);
              cublasCreate(&h); cublasSetStream(h, own); }}
            void f(int *x, float *y) {{ fill<<<1, 32, 0, own>>>(x); cublasSscal(h, 32, 0, y, 1);
              cudaMemsetAsync(x, 0, 128, @); }}"""
        self.assert_twins(text, "side", "own", "stream-race")

    @needs_nvcc
    def test_libraries(self):
        for header, call, bad, good in (
            ("cub/device/device_reduce.cuh", "cub::DeviceReduce::Sum(t, n, x, y, 32@)", "", ", s"),
            (
                "thrust/sort.h",
                "thrust::sort(thrust::cuda::par@, x, x + 32)",
                "",
                ".on(s)",
            ),
            (
                "cublas_v2.h",
                "cublasHandle_t h; cublasCreate(&h); @; cublasSscal(h, 32, 0, (float *)x, 1)",
                "",
                "cublasSetStream(h, s)",
            ),
        ):
            with self.subTest(header):
                text = f"""#include <{header}>\n{FILL}
                    void f(int *x, int *y, void *t, size_t n, cudaStream_t s) {{
                      fill<<<1, 32, 0, s>>>(x); {call}; }}"""
                self.assert_twins(text, bad, good, "wrong-stream")

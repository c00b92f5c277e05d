// Registers torch.ops.locked.add_sum. It avoids <torch/extension.h>, which is slow to compile.
#include <ATen/core/Tensor.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/library.h>

cudaError_t launch_locked_sum(const float *values, int64_t count, int *mutex, float *total,
                              cudaStream_t stream);

static void add_sum(const at::Tensor &values, const at::Tensor &mutex, const at::Tensor &total) {
  TORCH_CHECK(values.is_cuda() && mutex.is_cuda() && total.is_cuda(), "expected CUDA tensors");
  TORCH_CHECK(values.is_contiguous(), "expected contiguous values");
  cudaError_t error =
      launch_locked_sum(values.data_ptr<float>(), values.numel(), mutex.data_ptr<int>(),
                        total.data_ptr<float>(), c10::cuda::getCurrentCUDAStream());
  TORCH_CHECK(error == cudaSuccess, cudaGetErrorString(error));
}

TORCH_LIBRARY(locked, library) {
  library.def("add_sum(Tensor values, Tensor(a!) mutex, Tensor(b!) total) -> ()", &add_sum);
}

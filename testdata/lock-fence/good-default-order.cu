// With no order named, `cuda::std::atomic` is sequentially consistent.
#include <cuda/std/atomic>

struct Journal {
  cuda::std::atomic<int> writer;
  int entries, log[1024];
};

__global__ void sign(Journal *j) {
  if (threadIdx.x > 0) return;
  while (j->writer.exchange(1)) {}
  j->log[j->entries++] = blockIdx.x;
  j->writer = 0;
}

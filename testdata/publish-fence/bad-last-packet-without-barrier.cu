// The pointer moves in a loop, and only the last packet lacks the barrier.
#include <cuda/atomic>

using Count = cuda::atomic_ref<int, cuda::thread_scope_device>;

__global__ void stream(int *fifos, int *heads, int *out, int packets, int rank) {
  bool sends = blockIdx.y == 0;
  int pair = sends ? blockIdx.x : rank;
  int *fifo = sends ? fifos + blockIdx.x * 65536 : fifos + rank * 65536;
  Count head(heads[pair]);
  int *packet = fifo;
  if (sends) {
    for (int p = 0; p < packets; p++) {
      packet[threadIdx.x] = p;
      packet = p % 2 ? fifo + p * 256 + 256 : packet + 256;
    }
    if (threadIdx.x == 0)
      head.store(1, cuda::memory_order_release); // expect: publish-fence
  } else {
    if (threadIdx.x == 0)
      while (!head.load(cuda::memory_order_acquire)) {
      }
    __syncthreads();
    out[blockIdx.x * 256 + threadIdx.x] = fifo[threadIdx.x];
  }
}

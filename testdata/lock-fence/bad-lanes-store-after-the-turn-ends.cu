// Lane 0 passes the turn on while other lanes have yet to store.
#include <cuda/atomic>

__global__ void __launch_bounds__(256) take_turns(int *out) {
  __shared__ volatile int turn;
  __shared__ int tails[32];
  int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  if (threadIdx.x == 0)
    turn = 0;
  __syncthreads();
  while (lane == 0 && turn != warp) {
  }
  __syncwarp();
  cuda::atomic_ref<int, cuda::thread_scope_block>(tails[lane])
      .store(warp, cuda::memory_order_release);
  if (lane == 0)
    turn += 1; // expect: lock-fence
  __syncthreads();
  out[threadIdx.x] = tails[lane];
}

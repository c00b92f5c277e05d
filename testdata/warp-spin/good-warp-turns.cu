// All lanes wait for their warp's turn, and one passes it on.
__global__ void ordered(int *out) {
  __shared__ volatile int turn;
  __shared__ int sums[32];
  if (threadIdx.x < 32) sums[threadIdx.x] = 0;
  if (threadIdx.x == 0) turn = 0;
  __syncthreads();
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  while (turn != warp) {}
  __threadfence_block();
  sums[lane] += warp;
  __threadfence_block();
  __syncwarp();
  if (lane == 0) turn = warp + 1;
}

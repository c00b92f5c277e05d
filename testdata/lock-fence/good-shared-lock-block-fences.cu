// Only one block can reach a lock in shared memory, so block fences are wide enough.
struct Best { int lock, score, warp; };

__global__ void best_warp(const int *scores, int *winner) {
  __shared__ Best best;
  if (threadIdx.x == 0) best = Best{0, -1, -1};
  __syncthreads();
  if (threadIdx.x % 32 == 0) {
    const int score = scores[blockIdx.x * 8 + threadIdx.x / 32];
    while (atomicCAS(&best.lock, 0, 1) != 0) {}
    __threadfence_block();
    if (score > best.score) best.score = score, best.warp = threadIdx.x / 32;
    __threadfence_block();
    atomicExch(&best.lock, 0);
  }
  __syncthreads();
  if (threadIdx.x == 0) winner[blockIdx.x] = best.warp;
}

void rank(const int *scores, int *winner) { best_warp<<<64, 256>>>(scores, winner); }

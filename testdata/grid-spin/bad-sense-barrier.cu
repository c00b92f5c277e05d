// The last block to arrive frees the rest, and the grid grows with the problem.
__device__ unsigned arrived;
__device__ volatile unsigned generation;
__global__ void step() {
  if (threadIdx.x == 0) {
    unsigned seen = generation;
    if (atomicAdd(&arrived, 1) == gridDim.x - 1) {
      atomicExch(&arrived, 0);
      __threadfence();
      generation = seen + 1;
    }
    while (generation == seen) {} // expect: grid-spin
  }
  __syncthreads();
}
void run(int count) { step<<<(count + 127) / 128, 128>>>(); }

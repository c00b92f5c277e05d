// The first thread to find a match claims the result for good. Only the host reads it.
__global__ void find_nonce(unsigned target, int *claimed, unsigned *nonce) {
  const unsigned guess = blockIdx.x * blockDim.x + threadIdx.x;
  if (guess * 2654435761u < target && atomicCAS(claimed, 0, 1) == 0)
    *nonce = guess;
}

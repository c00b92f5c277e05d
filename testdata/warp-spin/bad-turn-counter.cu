// Threads go in the order of their index, and each passes the turn on after the loop.
__global__ void print_in_order(int *out) {
  __shared__ int turn, digest;
  if (threadIdx.x == 0) turn = digest = 0;
  __syncthreads();

  while (atomicAdd(&turn, 0) != threadIdx.x) {} // expect: warp-spin
  __threadfence_block();
  digest = digest * 31 + threadIdx.x;
  out[threadIdx.x] = digest;
  __threadfence_block();
  atomicAdd(&turn, 1);
}

// The helper gets a copy of the counter, and waits for the copy to change.
__device__ void wait_until(unsigned counter, unsigned goal) {
  while (counter < goal) __nanosleep(64); // expect: plain-poll
}

__global__ void in_block_order(unsigned *finished) {
  if (threadIdx.x == 0) {
    wait_until(atomicAdd(finished, 0), blockIdx.x);
    atomicAdd(finished, 1);
  }
}

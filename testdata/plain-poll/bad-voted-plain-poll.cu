// A vote is no fence.
__global__ void wait(int *flags) {
  while (!__all_sync(~0u, flags[threadIdx.x])) {} // expect: plain-poll
}

// The CAS is repeated until the word is seen to hold the caller's own tag.
__global__ void add(int *owner, int *sum) {
  const int me = threadIdx.x;
  while (atomicCAS(owner, -1, me) != me) {} // expect: warp-spin
  __threadfence();
  *sum += me;
  __threadfence();
  atomicExch(owner, -1);
}

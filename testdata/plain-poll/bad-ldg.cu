// `__ldg` reads through a cache that is not kept coherent, though the load stays in the loop.
__global__ void wavefront(unsigned *progress) {
  if (threadIdx.x != 0) return;
  if (blockIdx.x > 0)
    while (__ldg(progress + blockIdx.x - 1) == 0u) // expect: plain-poll
      ;
  atomicExch(progress + blockIdx.x, 1u);
}

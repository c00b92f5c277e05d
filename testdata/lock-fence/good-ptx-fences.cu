// The fences are inline PTX, in two spellings, and both reach the device.
__global__ void extend(int *lock, int *length) {
  if (threadIdx.x == 0) {
    while (atomicCAS(lock, 0, 1) != 0) {}
    asm volatile("fence.acq_rel.gpu;" ::: "memory");
    *length += blockDim.x;
    asm volatile("membar.gl;" ::: "memory");
    atomicExch(lock, 0);
  }
}

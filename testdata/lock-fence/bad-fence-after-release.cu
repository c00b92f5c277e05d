// The second fence comes after the release, where it orders nothing for the next holder.
__device__ int lock;
__device__ float energy;

__global__ void add_energy(const float *per_block) {
  if (threadIdx.x == 0) {
    while (atomicCAS(&lock, 0, 1)) {}
    __threadfence();
    energy += per_block[blockIdx.x]; // expect: lock-fence
    atomicExch(&lock, 0);
    __threadfence();
  }
}

// The holder waits in `__syncwarp` for lanes that wait for its lock. No target survives that.
// flags: -arch=sm_80
// severity: error
// allow: warp-mask, divergent-barrier
// confirm: hang warp-spin
__device__ int lock, visits;

__global__ void visit() {
  while (atomicCAS(&lock, 0, 1) != 0) {} // expect: warp-spin
  __threadfence();
  visits++;
  __syncwarp();
  __threadfence();
  atomicExch(&lock, 0);
}

int main() {
  visit<<<1, 32>>>();
  return cudaDeviceSynchronize() != cudaSuccess;
}

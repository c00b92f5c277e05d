// flags: -arch=sm_80
// severity: error
// The holder needs the whole warp for a shuffle, on every GPU.
__global__ void add(int *lock, int *sum) {
  while (atomicCAS(lock, 0, 1)) {} // expect: warp-spin
  __threadfence();
  *sum += __shfl_xor_sync(0xffffffff, (int)threadIdx.x, 1);
  __threadfence();
  atomicExch(lock, 0);
}

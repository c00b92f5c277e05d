// Blocks take turns by a CAS on their own number, with no fences.
__global__ void append(int *turn, int *length, int *log) {
  if (threadIdx.x) return;
  while (atomicCAS(turn, blockIdx.x, blockIdx.x) != blockIdx.x) {}
  log[(*length)++] = blockIdx.x; // expect: lock-fence
  atomicAdd(turn, 1);
}

// The lowest virtual architecture is 60, where a lock for each thread deadlocks.
// flags: -gencode arch=compute_80,code=sm_80 -gencode arch=compute_60,code=sm_70
// severity: error
__global__ void record(int *lock, int *log, int *used) {
  bool held = false;
  while (!held) held = atomicCAS(lock, 0, 1) == 0; // expect: warp-spin
  __threadfence();
  log[*used] = threadIdx.x;
  *used += 1;
  __threadfence();
  atomicExch(lock, 0);
}

// From sm_70 on the holder keeps running beside the spinners, so the lock is worth a note only.
// flags: -arch=sm_75
__global__ void record(int *lock, int *log, int *used) {
  while (atomicCAS(lock, 0, 1) != 0) // expect-note: warp-spin
    __nanosleep(40);
  __threadfence();
  log[(*used)++] = threadIdx.x;
  __threadfence();
  atomicExch(lock, 0);
}

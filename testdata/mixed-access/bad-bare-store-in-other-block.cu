// One block resets the total with no lock, while the other sets it under the lock.
__global__ void settle(int *lock, int *total) {
  if (blockIdx.x == 1) {
    *total = 0; // expect: mixed-access
    return;
  }
  while (atomicCAS(lock, 0, 1)) {}
  __threadfence();
  *total = 7;
  __threadfence();
  atomicExch(lock, 0);
}

void run(int *lock, int *total) { settle<<<2, 1>>>(lock, total); }

// One launch has a thread a block, but the other has 64.
__global__ void enrol(int *lock, int *members) {
  while (atomicCAS(lock, 0, -1) == -1) {} // expect: warp-spin
  __threadfence();
  *members = *members + 1;
  __threadfence();
  atomicExch(lock, 0);
}

void enrol_all(int *lock, int *members, bool packed) {
  if (packed)
    enrol<<<1, 64>>>(lock, members);
  else
    enrol<<<64, 1>>>(lock, members);
}

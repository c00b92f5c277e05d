// The loop ends on a flag, but the release still comes after it.
__global__ void add(int *lock, int *sum) {
  bool have = false;
  do { // expect: warp-spin
    have = atomicCAS(lock, 0, 1) == 0;
  } while (!have);
  __threadfence();
  *sum += 1;
  __threadfence();
  atomicExch(lock, 0);
}

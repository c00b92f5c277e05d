// A thread that gets only one of its two locks gives it back, and all of that is inside the loop.
__global__ void move(int *locks, int *balance, const int2 *pairs) {
  const int2 p = pairs[threadIdx.x];
  for (bool done = false; !done;) {
    if (atomicCAS(locks + p.x, 0, 1) != 0) continue;
    if (atomicCAS(locks + p.y, 0, 1) == 0) {
      __threadfence();
      balance[p.x]--;
      balance[p.y]++;
      __threadfence();
      atomicExch(locks + p.y, 0);
      done = true;
    }
    atomicExch(locks + p.x, 0);
  }
}

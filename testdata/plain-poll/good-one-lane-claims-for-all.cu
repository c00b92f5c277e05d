// A lane that loses the slot makes its warp look again.
__global__ void insert(int *slots, const int *keys, int size) {
  int key = keys[blockIdx.x], *slot = slots + key % size + 2 * threadIdx.x;
  for (;;) {
    unsigned empty = __ballot_sync(~0u, slot[0] == 0 || slot[1] == 0);
    if (!empty) {
      slot += 64;
      continue;
    }
    bool won = false;
    if (threadIdx.x == __ffs(empty) - 1)
      won = atomicCAS(slot[0] == 0 ? slot : slot + 1, 0, key) == 0;
    if (__any_sync(~0u, won))
      return;
  }
}

void run(int *slots, int *keys) {
  insert<<<8, 32>>>(slots, keys, 4096);
}
// gap: branch

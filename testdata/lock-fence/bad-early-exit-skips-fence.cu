// The path for a full table counts the overflow and unlocks with no fence.
struct Table { int lock, used, overflows, rows[256]; };

__device__ bool add_row(Table &t, int row) {
  while (atomicCAS(&t.lock, 0, 1) != 0) {}
  __threadfence();
  if (t.used == 256) {
    t.overflows++; // expect: lock-fence
    atomicExch(&t.lock, 0);
    return false;
  }
  t.rows[t.used++] = row;
  __threadfence();
  atomicExch(&t.lock, 0);
  return true;
}

__global__ void fill(Table *t, bool *added) {
  if (threadIdx.x == 0) added[blockIdx.x] = add_row(*t, blockIdx.x);
}

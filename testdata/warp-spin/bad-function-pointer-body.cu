// The work under the lock is chosen at run time.
typedef int (*Op)(int);
__global__ void apply(int *lock, int *value, Op op) {
  while (atomicExch(lock, 1) == 1) {} // expect: warp-spin
  __threadfence();
  *value = op(*value);
  __threadfence();
  atomicExch(lock, 0);
}

// The guard's destructor runs a lambda that unlocks with no fence.
template <class F> struct Defer { F f; __device__ ~Defer() { f(); } };
template <class F> __device__ Defer<F> defer(F f) { return {f}; }
__global__ void add(int *lock, int *sum) {
  if (threadIdx.x) return;
  while (atomicCAS(lock, 0, 1)) {}
  __threadfence();
  auto undo = defer([=] { atomicExch(lock, 0); });
  *sum += 2; // expect: lock-fence
}

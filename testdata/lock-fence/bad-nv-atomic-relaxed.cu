// The exchange that takes the lock is relaxed.
__global__ void stamp(int *lock, int *version) {
  if (threadIdx.x == 0) {
    while (__nv_atomic_exchange_n(lock, 1, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE) == 1) {}
    version[0] = version[0] * 3 + 1; // expect: lock-fence
    __nv_atomic_store_n(lock, 0, __NV_ATOMIC_RELEASE, __NV_THREAD_SCOPE_DEVICE);
  }
}

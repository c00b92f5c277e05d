// The built-in compare-exchange acquires, and the store releases.
__global__ void stamp(unsigned *lock, int *version) {
  if (threadIdx.x == 0) {
    unsigned expected;
    do
      expected = 0;
    while (!__nv_atomic_compare_exchange_n(lock, &expected, 1u, false, __NV_ATOMIC_ACQUIRE,
                                           __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE));
    *version = *version * 3 + 1;
    __nv_atomic_store_n(lock, 0u, __NV_ATOMIC_RELEASE, __NV_THREAD_SCOPE_DEVICE);
  }
}

// The lock is given back with a CAS, and only its acquire is fenced.
__global__ void add(unsigned long long *lock, long *sum) {
  if (threadIdx.x) return;
  const unsigned long long me = blockIdx.x + 1;
  while (atomicCAS(lock, 0ull, me) != 0ull) {}
  __threadfence();
  sum[0] += me; // expect: lock-fence
  atomicCAS(lock, me, 0ull);
}

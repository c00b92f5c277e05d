// The first fence comes before the acquire, so the reads under the lock can be stale.
#define LOCK(l)   { __threadfence(); while (atomicCAS(l, 0, 1) != 0); }
#define UNLOCK(l) { __threadfence(); atomicExch(l, 0); }

__global__ void checksum(int *l, unsigned *crc, const unsigned *parts) {
  if (!threadIdx.x) {
    LOCK(l)
    crc[0] ^= parts[blockIdx.x]; // expect: lock-fence
    UNLOCK(l)
  }
}

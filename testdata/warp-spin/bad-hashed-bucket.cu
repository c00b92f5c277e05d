// Two lanes whose keys hash alike want the same bucket's lock.
#include <cstdint>

struct Node { uint32_t key; Node *next; };
struct Bucket { unsigned latch; Node *head; };

static __device__ uint32_t mix(uint32_t k) { return (k ^ (k >> 15)) * 0x2c1b3c6dU; }

__global__ void chain(Bucket *table, unsigned buckets, Node *pool, const uint32_t *keys, size_t n) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    Bucket &b = table[mix(keys[i]) % buckets];
    while (atomicCAS(&b.latch, 0u, 1u)) {} // expect: warp-spin
    __threadfence();
    pool[i] = {keys[i], b.head};
    b.head = &pool[i];
    __threadfence();
    atomicExch(&b.latch, 0u);
  }
}

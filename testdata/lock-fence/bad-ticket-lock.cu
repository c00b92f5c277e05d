// A ticket lock is fair, but its relaxed counters order no data.
struct Tickets { unsigned issued, called; };

__device__ void wait_turn(Tickets *t) {
  const unsigned mine = atomicAdd(&t->issued, 1u);
  while (atomicAdd(&t->called, 0u) != mine) {}
}
__device__ void call_next(Tickets *t) { atomicAdd(&t->called, 1u); }

__global__ void fold(Tickets *t, unsigned *hash) {
  if (threadIdx.x == 0) {
    wait_turn(t);
    *hash = *hash * 33 ^ blockIdx.x; // expect: lock-fence
    call_next(t);
  }
}

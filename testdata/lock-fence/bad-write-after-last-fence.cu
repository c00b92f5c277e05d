// A statement was added between the fence and the release.
struct Stats { int lock; float sum; int last_block; };

__global__ void contribute(Stats *s, const float *x) {
  if (threadIdx.x == 0) {
    while (atomicCAS(&s->lock, 0, 1) != 0) {}
    __threadfence();
    s->sum += x[blockIdx.x];
    __threadfence();
    s->last_block = blockIdx.x; // expect: lock-fence
    atomicExch(&s->lock, 0);
  }
}

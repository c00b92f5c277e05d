// The reader takes the same lock as the writer, but has no fence after it.
struct Pair { int lock, a, b; };
__global__ void write(Pair *p) {
  if (threadIdx.x) return;
  while (atomicCAS(&p->lock, 0, 1)) {}
  __threadfence();
  p->a++, p->b++;
  __threadfence();
  atomicExch(&p->lock, 0);
}
__global__ void read(Pair *p, int *out) {
  if (threadIdx.x) return;
  while (atomicCAS(&p->lock, 0, 1)) {}
  out[blockIdx.x] = p->a - p->b; // expect: lock-fence
  atomicExch(&p->lock, 0);
}

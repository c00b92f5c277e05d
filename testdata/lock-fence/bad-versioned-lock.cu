// An odd version means that a writer is inside.
struct Cell { unsigned version; int x, y; };
__global__ void bump(Cell *c) {
  if (threadIdx.x) return;
  unsigned v;
  do v = *(volatile unsigned *)&c->version;
  while ((v & 1) || atomicCAS(&c->version, v, v + 1) != v);
  c->x += c->y; // expect: lock-fence
  atomicExch(&c->version, v + 2);
}

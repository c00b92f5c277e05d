// The consumer compares two plain counters, of which the producer moves one.
struct Ring { int head, tail, items[16]; };
__global__ void pipe(Ring *r, int *out, int n) {
  if (threadIdx.x) return;
  for (int i = 0; i < n; i++) {
    if (blockIdx.x == 0) {
      while (r->head - r->tail >= 16) {} // expect: plain-poll
      r->items[i % 16] = i;
      __threadfence();
      r->head++;
    } else {
      while (r->head == r->tail) {} // expect: plain-poll
      __threadfence();
      out[i] = r->items[i % 16];
      r->tail++;
    }
  }
}

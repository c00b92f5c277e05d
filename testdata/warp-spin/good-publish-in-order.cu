// Slots are published in order, but each lane passes the turn on inside the loop.
struct Queue { int items[1024]; unsigned reserved, published; };
__device__ void push(Queue &q, int item) {
  const unsigned slot = atomicAdd(&q.reserved, 1);
  q.items[slot] = item;
  __threadfence();
  while (atomicCAS(&q.published, slot, slot + 1) != slot) {}
}
__global__ void fill(Queue *q) { push(*q, threadIdx.x); }

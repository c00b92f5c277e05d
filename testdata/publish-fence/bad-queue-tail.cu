// An item is stored, and the tail moves past it with no fence.
struct Queue { int items[64]; volatile unsigned tail; };
__global__ void work(Queue *queue, int *out) {
  if (threadIdx.x) return;
  for (unsigned i = 0; i < 64; i++) {
    if (blockIdx.x == 0) {
      queue->items[i] = i * i;
      queue->tail = i + 1; // expect: publish-fence
    } else {
      while (queue->tail <= i) {}
      __threadfence();
      out[i] = queue->items[i];
    }
  }
}
void run(Queue *queue, int *out) { work<<<2, 32>>>(queue, out); }

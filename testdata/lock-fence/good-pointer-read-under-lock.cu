// Under the lock a pointer is only read, and what it leads to is stored with a release.
struct Queue {
  int lock;
  unsigned *doorbell;
};

__global__ void ring(Queue *queue) {
  while (atomicCAS(&queue->lock, 0, 1) != 0) {
  }
  asm volatile("st.release.gpu.u32 [%0], %1;" ::"l"(queue->doorbell), "r"(blockIdx.x) : "memory");
  atomicExch(&queue->lock, 0);
}

void launch(Queue *queue) { ring<<<8, 1>>>(queue); }

// Each lane draws a ticket, and its CAS passes the turn on at once. The word lies in one of two
// fields, and neither a later turn nor an update of another field releases anything.
struct Queue {
  unsigned long long drawn, ready, *ready_for_proxy, posted;
  bool has_proxy;
};

__device__ void submit(Queue *queue, unsigned count) {
  unsigned long long ticket = atomicAdd(&queue->drawn, count);
  unsigned long long *turn = queue->has_proxy ? queue->ready_for_proxy : &queue->ready;
  while (atomicCAS(turn, ticket, ticket + count) != ticket) {
  }
}

__global__ void submit_twice(Queue **queues) {
  Queue *queue = queues[0];
  submit(queue, 2);
  __syncthreads();
  atomicMax(&queue->posted, 1);
  submit(queue, 2);
}

void launch(Queue **queues) { submit_twice<<<2, 64>>>(queues); }

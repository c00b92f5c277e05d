// The producer and the consumer of the ring are leaders of different warps.
__global__ void pipe(int *out, int n) {
  __shared__ volatile int head, tail, ring[8];
  if (threadIdx.x == 0) head = tail = 0;
  __syncthreads();
  if (threadIdx.x == 0) {
    for (int i = 0; i < n; i++) {
      while (head - tail == 8) {}
      ring[head % 8] = i;
      __threadfence_block();
      head = head + 1;
    }
  } else if (threadIdx.x == warpSize) {
    for (int i = 0; i < n; i++) {
      while (head == tail) {}
      __threadfence_block();
      out[i] = ring[tail % 8];
      __threadfence_block();
      tail = tail + 1;
    }
  }
}

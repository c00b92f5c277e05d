// The producer and the consumer of the ring are neighbours in one warp.
__global__ void pipe(int *out, int n) {
  __shared__ volatile int head, tail, ring[8];
  if (threadIdx.x == 0) head = tail = 0;
  __syncthreads();
  switch (threadIdx.x) {
  case 0:
    for (int i = 0; i < n; i++) {
      while (head - tail == 8) {} // expect: warp-spin
      ring[head % 8] = i;
      __threadfence_block();
      head = head + 1;
    }
    break;
  case 1:
    for (int i = 0; i < n; i++) {
      while (head == tail) {} // expect: warp-spin
      __threadfence_block();
      out[i] = ring[tail % 8];
      tail = tail + 1;
    }
  }
}

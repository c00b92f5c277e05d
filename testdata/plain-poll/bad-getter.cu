// The loop calls a method that reads a plain field.
class Queue {
  unsigned head_, tail_;

public:
  __device__ bool empty() const { return head_ == tail_; }
  __device__ void announce() { atomicAdd(&tail_, 1); }
};

__global__ void pipeline(Queue *q, int *woke) {
  if (threadIdx.x != 0) return;
  if (blockIdx.x == 0) {
    q->announce();
  } else {
    while (q->empty()) {} // expect: plain-poll
    woke[blockIdx.x] = 1;
  }
}

// A failed exchange reloads the head and tries again, so no lane holds anything.
#include <cuda/atomic>

struct Link { Link *next; int payload; };
using Head = cuda::atomic<Link *, cuda::thread_scope_device>;

__global__ void push_all(Head *head, Link *links) {
  Link *mine = links + blockIdx.x * blockDim.x + threadIdx.x;
  Link *top = head->load(cuda::memory_order_relaxed);
  do
    mine->next = top;
  while (!head->compare_exchange_weak(top, mine, cuda::memory_order_release,
                                      cuda::memory_order_relaxed));
}

// The plain field is read after an acquire in every turn.
#include <cuda/atomic>

struct Mailbox {
  cuda::atomic<int, cuda::thread_scope_device> lock;
  int letters;
};

__global__ void post_or_wait(Mailbox *box) {
  if (threadIdx.x != 0) return;
  int letters;
  do {
    while (box->lock.exchange(1, cuda::memory_order_acquire)) {}
    if (blockIdx.x == 0) box->letters = 1;
    letters = box->letters;
    box->lock.store(0, cuda::memory_order_release);
  } while (letters == 0);
}
// gap: loop

// The loop waits for a pointer to appear. Its target is volatile, and the pointer is not.
__device__ volatile int *mailbox;
__global__ void wait(int *out) {
  while (mailbox == nullptr) {} // expect: plain-poll
  *out = *mailbox;
}

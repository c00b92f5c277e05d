// The test reads a plain member, which the body refreshes from a volatile source.
struct Sender {
  const volatile unsigned long long *remote_head;
  unsigned long long head_cache, step;

  __device__ void wait_for_credit() {
    while (head_cache + 8 < step + 1)
      head_cache = *remote_head;
    ++step;
  }
};

__global__ void send(const unsigned long long *head, volatile unsigned long long *tail, int n) {
  if (threadIdx.x != 0) return;
  Sender sender{head, 0, 0};
  for (int i = 0; i < n; ++i) {
    sender.wait_for_credit();
    *tail = sender.step;
  }
}

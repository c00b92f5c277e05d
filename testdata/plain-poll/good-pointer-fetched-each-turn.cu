// Only the pointer is read plainly; the counter behind it is volatile.
struct Channel { unsigned long long **counters; unsigned long long **tickets; };
__global__ void flush(Channel *channels, int peer) {
  Channel *own = &channels[blockIdx.x];
  unsigned long long ticket = atomicAdd((unsigned long long *)&own->counters[peer + 1], 1);
  while (*(volatile unsigned long long *)own->counters[peer] <= ticket) {}
}

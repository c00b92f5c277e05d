// A block waits only for one that took its ticket earlier.
__global__ void chain(unsigned *tickets, volatile unsigned *done) {
  if (threadIdx.x) return;
  unsigned own = atomicAdd(tickets, 1);
  while (*done != own) {}
  *done = own + 1;
}
void run(unsigned *p, int count) { chain<<<(count + 127) / 128, 128>>>(p, p + 1); }

// The time-out only turns the deadlock into a trap.
#include <cassert>
__global__ void add(int *lock, int *sum) {
  int spins = 0;
  while (atomicCAS(lock, 0, 1)) assert(++spins < 100000000); // expect: warp-spin
  __threadfence();
  ++*sum;
  __threadfence();
  atomicExch(lock, 0);
}

// Printing does not make the load volatile.
#include <cstdio>
__device__ int ready;
__global__ void wait() {
  while (!ready) printf("waiting\n"); // expect: plain-poll
}

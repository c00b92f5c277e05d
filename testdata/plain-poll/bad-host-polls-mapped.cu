// The host polls mapped memory through a plain pointer.
#include <cstdio>

__global__ void finish(volatile int *done) { *done = 1; }

int main() {
  int *done, *done_on_device;
  cudaHostAlloc((void **)&done, sizeof(int), cudaHostAllocMapped);
  cudaHostGetDevicePointer((void **)&done_on_device, done, 0);
  *done = 0;
  finish<<<1, 1>>>(done_on_device);
  while (*done == 0) {} // expect: plain-poll
  puts("finished");
}

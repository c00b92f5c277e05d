// The host yields between its plain reads of mapped memory.
#include <cstdio>
__global__ void work(volatile int *progress) { for (int i = 1; i <= 100; i++) *progress = i; }
int main() {
  int *progress, *on_device;
  if (cudaHostAlloc((void **)&progress, sizeof(int), cudaHostAllocMapped) != cudaSuccess) return 1;
  cudaHostGetDevicePointer((void **)&on_device, progress, 0);
  *progress = 0;
  work<<<1, 1>>>(on_device);
  int last = 0;
  while (last < 100) last = *progress; // expect: plain-poll
  printf("%d\n", last);
}

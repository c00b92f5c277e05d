// The record is copied in whole, with no fence before the release.
#include <cstring>
struct Record { int a[8]; };
__global__ void post(Record *log, int *lock) {
  Record mine = {{(int)blockIdx.x}};
  if (threadIdx.x) return;
  while (atomicCAS(lock, 0, 1)) {}
  __threadfence();
  memcpy(log, &mine, sizeof mine); // expect: lock-fence
  atomicExch(lock, 0);
}

// Each mode does one thing that the simulator must report. The modes named good must not hang.
#include <cassert>
#include <cuda.h>
#include <string>

__global__ void overrun(int *words) { words[threadIdx.x] = 1; }
__global__ void overrun_shared(int *words) {
  __shared__ volatile int cells[8];
  cells[threadIdx.x] = words[0];
}
__global__ void misalign(int *words) { *(volatile int *)((char *)words + 2) = 1; }
__global__ void insist(int *words) { assert(words[0] == 5); }
__global__ void swap_bytes(int *words) { asm("vabsdiff4.u32.u32.u32 %0, %0.b0123, %0, %0;" : "+r"(words[0])); }
__global__ void cross_barriers() {
  if (threadIdx.x < 32) asm volatile("bar.sync 1, 64;");
  else asm volatile("bar.sync 2, 64;");
}
__global__ void await(volatile int *flag) {
  while (!*flag) {}
}
__global__ void raise_late(volatile int *flag, long long cycles) {
  for (long long start = clock64(); clock64() - start < cycles;) {}
  *flag = 1;
}
// The waiter holds the lock most of the time, so the other seems stuck although it is not.
__global__ void drop_and_retake(int *lock, volatile int *flag) {
  for (bool is_done = false; !is_done;) {
    while (atomicCAS(lock, 0, 1)) {}
    if (blockIdx.x) *flag = 1;
    for (int i = 0; i < 300; i++) __nanosleep(1);
    is_done = *flag;
    atomicExch(lock, 0);
    if (!is_done) __nanosleep(1);
  }
}

int main(int, char **arguments) {
  std::string mode = arguments[1];
  int *words;
  cudaStream_t first, second;
  cudaMalloc(&words, 64);
  cudaMemset(words, 0, 64);
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  if (mode == "overrun") overrun<<<1, 17>>>(words);
  if (mode == "freed") cudaFree(words), overrun<<<1, 1>>>(words);
  if (mode == "shared") overrun_shared<<<1, 9>>>(words);
  if (mode == "misaligned") misalign<<<1, 1>>>(words);
  if (mode == "assert") insist<<<1, 1>>>(words);
  if (mode == "instruction") swap_bytes<<<1, 1>>>(words);
  if (mode == "function") cudaDeviceEnablePeerAccess(1, 0);
  if (mode == "driver") cuArrayCreate(nullptr, nullptr);
  if (mode == "default-stream") await<<<1, 1, 0, first>>>(words), cudaMemset(words, 1, 4);
  if (mode == "barriers") cross_barriers<<<1, 64>>>();
  if (mode == "one-stream") await<<<1, 1>>>(words), raise_late<<<1, 1>>>(words, 0);
  if (mode == "good-streams") await<<<1, 1, 0, first>>>(words), raise_late<<<1, 1, 0, second>>>(words, 2000000000);
  if (mode == "good-retake") drop_and_retake<<<2, 1>>>(words, words + 1);
  return cudaDeviceSynchronize() ? 1 : 0;
}

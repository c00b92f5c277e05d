// Waits in the forms that production code uses, for checking the rewritten PTX.
#include <cstdio>

__device__ __noinline__ void take(int *flag) {
  while (__nv_atomic_exchange_n(flag, 1, __NV_ATOMIC_ACQUIRE, __NV_THREAD_SCOPE_DEVICE)) {
    __nanosleep(64);
  }
}

__device__ int depth(const int *next, int at) {
  return next[at] ? depth(next, next[at]) * 3 + depth(next, at + 1) : 0;
}

__global__ void ordered(int *flag, int *next) {
  take(flag); // flagged
  printf("%d\n", depth(next, 0));
  asm volatile("fence.acq_rel.gpu; st.release.gpu.b32 [%0], 0;" ::"l"(flag) : "memory");
}

__global__ void in_one_asm(int *flag) {
  asm volatile("{ .reg .pred p; .reg .b32 v;\n"      // flagged
               "again: ld.acquire.sys.b32 v, [%0];\n" // flagged
               "setp.eq.u32 p, v, 0; @p bra again; }" ::"l"(flag)); // flagged
}

__global__ void every_width(volatile char *flag, volatile short *b, volatile double *c, float *d) {
  __shared__ float near;
  near = *d;
  while (*flag == 0) { // flagged
    while (*b == 0) {
      while (*c == 0) {
        for (int i = 0; i < *b; i++)
          d[i] += near;
      }
    }
  }
  while (__ldg(d) == 0)
    __syncthreads();
}

__global__ void __launch_bounds__(64, 2) bounded(volatile int *state) {
  if (threadIdx.x)
    goto inside;
  for (;;) {
    switch (*state) {
    case 0:
      return;
    case 1:
      asm volatile("exit;");
    }
  inside:
    atomicAdd((int *)state + 1, 1);
  }
}

// The tile is aligned by arithmetic on an integer, and copied with no proxy fence.
// flags: -arch=sm_90
#include <stdint.h>

__global__ void __launch_bounds__(128) publish(int *out) {
  extern __shared__ char room[];
  int *tile = (int *)(((uintptr_t)room + 127) & ~(uintptr_t)127);
  tile[threadIdx.x] = threadIdx.x;
  __syncthreads();
  if (threadIdx.x == 0)
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 512;" // expect: proxy-fence
                 "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;"
                 ::"l"(out + 128 * blockIdx.x), "r"((unsigned)__cvta_generic_to_shared(tile)) : "memory");
}

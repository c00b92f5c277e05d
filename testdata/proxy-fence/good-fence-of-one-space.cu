// The caller's mask hides which memory the tile is in, and the fence is for shared memory alone.
// flags: -arch=sm_90
// gap: address, shape
__global__ void __launch_bounds__(128) publish(int *out, unsigned long long mask) {
  extern __shared__ int room[];
  int *tile = (int *)(((unsigned long long)room + 127) & mask);
  tile[threadIdx.x] = threadIdx.x;
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  __syncthreads();
  if (threadIdx.x == 0)
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 512;"
                 "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;"
                 ::"l"(out + 128 * blockIdx.x), "r"((unsigned)__cvta_generic_to_shared(tile)) : "memory");
}

// Block scope for the shared count, device scope for the global one.
__global__ void count(int *total) {
  __shared__ int own;
  if (threadIdx.x == 0) own = 0;
  __syncthreads();
  atomicAdd_block(&own, 1);
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(total, own);
}
void run(int *total) { count<<<64, 256>>>(total); }

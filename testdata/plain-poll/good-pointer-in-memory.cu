// The plain load only fetches the address of the volatile flag.
struct Channel { volatile int *flag; int *counter; };
__global__ void set_up(Channel *c, int *p) {
  if (threadIdx.x == 0) { c[blockIdx.x].flag = p; c[blockIdx.x].counter = p + 1; }
  __syncthreads();
  while (*c[blockIdx.x].flag == 0) {}
  while (atomicAdd(c[blockIdx.x].counter, 0) == 0) {}
}

// Macros hide a lock in shared memory that each thread of the block takes.
// confirm: hang warp-spin
#define ENTER(m) do { while (atomicCAS(&(m), 0, 1)); __threadfence_block(); } while (0)
#define LEAVE(m) do { __threadfence_block(); atomicExch(&(m), 0); } while (0)

__global__ void count_heads(int *out)
{
    __shared__ int door, heads;
    if (!threadIdx.x) { door = 0; heads = 0; }
    __syncthreads();
    ENTER(door); // expect: warp-spin
    heads++;
    LEAVE(door);
    __syncthreads();
    if (!threadIdx.x) out[blockIdx.x] = heads;
}

int main(void)
{
    int *out;
    cudaMalloc((void **)&out, 4 * sizeof(int));
    count_heads<<<4, 128>>>(out);
    return cudaDeviceSynchronize() != cudaSuccess;
}

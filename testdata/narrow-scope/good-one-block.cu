// The only launch has one block.
__global__ void count(int *total) { atomicAdd_block(total, 1); }
void run(int *total) { count<<<1, 256>>>(total); }

// All blocks add to one word, each atomically within itself alone.
// confirm: race narrow-scope
__global__ void count(int *total) {
  atomicAdd_block(total, 1); // expect: narrow-scope
}
int main() { int *p; cudaMalloc(&p, 4); count<<<4, 32>>>(p); return cudaDeviceSynchronize(); }

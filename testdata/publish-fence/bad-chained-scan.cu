// Each block hands its running total to the next through a volatile flag alone.
// confirm: race publish-fence
struct Link { int total; volatile int is_ready; };
__device__ void publish(Link &link, int total) {
  link.total = total;
  link.is_ready = 1; // expect: publish-fence
}
__global__ void scan(Link *links) {
  if (threadIdx.x) return;
  int before = 0;
  if (blockIdx.x > 0) {
    while (!links[blockIdx.x - 1].is_ready) {}
    __threadfence();
    before = links[blockIdx.x - 1].total;
  }
  publish(links[blockIdx.x], before + 1);
}
int main() { Link *p; cudaMalloc(&p, 64); cudaMemset(p, 0, 64); scan<<<4, 32>>>(p); return cudaDeviceSynchronize(); }

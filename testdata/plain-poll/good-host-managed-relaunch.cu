// The host reads the managed flag only after it has waited for the kernel.
__managed__ bool changed;
__global__ void step(int *v) { if (v[threadIdx.x] > 0) v[threadIdx.x]--, changed = true; }
int main() {
  int *v, *left;
  cudaMallocManaged(&v, 128);
  cudaMallocManaged(&left, 4);
  for (int i = 0; i < 32; i++) v[i] = i == 0;
  *left = 2;
  do { changed = false; step<<<1, 32>>>(v); cudaDeviceSynchronize(); } while (changed);
  while (*left > 0) { step<<<1, 1>>>(left); cudaDeviceSynchronize(); }
  int i = 0;
  while (v[i] != 0) i++;
  return i;
}

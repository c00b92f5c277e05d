// The plain read is only the first guess of a CAS loop.
__global__ void raise_to(int *best, const int *in) {
  int own = in[blockIdx.x * blockDim.x + threadIdx.x], seen = *best, guess;
  do {
    guess = seen;
    seen = atomicCAS(best, guess, max(guess, own));
  } while (seen != guess);
}
int main() { int *p; cudaMalloc(&p, 1024); cudaMemset(p, 1, 1024); raise_to<<<2, 64>>>(p, p + 1); return cudaDeviceSynchronize(); }

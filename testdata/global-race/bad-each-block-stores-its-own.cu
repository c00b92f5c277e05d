// Both blocks make the same number of stores before this one.
__global__ void claim(int *owner) {
  if (threadIdx.x == 0) *owner = blockIdx.x; // expect: global-race
}

void run(int *owner) { claim<<<2, 32>>>(owner); }

// Thread 0 spins in one branch for thread 1, which stores in the other.
__device__ int token;

__global__ void handshake(int *result) {
  switch (threadIdx.x) {
  case 0:
    while (atomicAdd(&token, 0) == 0) {} // expect: warp-spin
    *result = 1;
    break;
  case 1:
    atomicExch(&token, 1);
    break;
  }
}

void run(int *result) { handshake<<<1, 32>>>(result); }

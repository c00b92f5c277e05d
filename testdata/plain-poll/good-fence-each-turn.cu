// A fence lies on every path round the loop.
__device__ void pause(int turn) {
  if (turn < 100) {
    __threadfence();
  } else {
    __nanosleep(200);
    __threadfence_system();
  }
}

__global__ void await_upload(int *uploaded, int *out) {
  for (int turn = 0; *uploaded == 0; ++turn) pause(turn);
  out[threadIdx.x] = 1;
}

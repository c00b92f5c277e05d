// The branches split at a warp boundary, so the writer is in another warp.
enum class Role { Produce, Consume };

__global__ void relay(int seed, int *out) {
  __shared__ volatile int value;
  if (threadIdx.x == 0) value = 0;
  __syncthreads();

  const Role role = threadIdx.x / 32 == 0 ? Role::Produce : Role::Consume;
  if (role == Role::Consume) {
    while (value == 0) {}
    out[threadIdx.x] = value;
  } else if (threadIdx.x == 0) {
    value = seed | 1;
  }
}

void run(int *out) { relay<<<1, 128>>>(41, out); }

// The loop's own condition is constant. The volatile load and the time-out are in the lambda.
template <class Attempt> __device__ void retry(const Attempt &attempt) {
  const long long start = clock64();
  while (true)
    if (attempt(clock64() - start > 20000000000ll)) break;
}

__global__ void await_peer(int *signal, int *out) {
  retry([&](bool late) {
    if (late) __trap();
    return *static_cast<volatile int *>(signal) != 0;
  });
  out[threadIdx.x] = 1;
}

// The constructor spins in every lane, and the destructor releases after that loop.
// confirm: hang warp-spin
namespace gpu {
class ScopedLock {
public:
  __device__ explicit ScopedLock(int &word) : word_(word) {
    while (atomicCAS(&word_, 0, 1) != 0) { // expect: warp-spin
    }
    __threadfence();
  }
  __device__ ~ScopedLock() {
    __threadfence();
    atomicExch(&word_, 0);
  }
  ScopedLock(const ScopedLock &) = delete;

private:
  int &word_;
};
} // namespace gpu

struct Mean { int lock, count; double value; };

__global__ void observe(Mean *mean) {
  gpu::ScopedLock hold(mean->lock);
  mean->count += 1;
  mean->value += (threadIdx.x - mean->value) / mean->count;
}

int main() {
  Mean *mean;
  cudaMalloc(&mean, sizeof(Mean));
  cudaMemset(mean, 0, sizeof(Mean));
  observe<<<1, 96>>>(mean);
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}

// The policy that this kernel picks turns both fences off.
template <bool Fenced> struct Latch {
  int *word;
  __device__ void order() const { if (Fenced) __threadfence(); }
  __device__ void enter() const { while (atomicCAS(word, 0, 1)) {} order(); }
  __device__ void leave() const { order(); atomicExch(word, 0); }
};

__global__ void spend(int *word, int *budget) {
  const Latch<false> latch{word};
  if (threadIdx.x == 0) {
    latch.enter();
    *budget -= 3; // expect: lock-fence
    latch.leave();
  }
}

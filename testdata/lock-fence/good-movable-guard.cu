// The guard is moved out of the function that takes the lock, and releases once.
struct Guard {
  int *word;
  __device__ explicit Guard(int *w) : word(w) { while (atomicCAS(w, 0, 1)) {} __threadfence(); }
  __device__ Guard(Guard &&other) : word(other.word) { other.word = nullptr; }
  __device__ void unlock() { if (word) { __threadfence(); atomicExch(word, 0); word = nullptr; } }
  __device__ ~Guard() { unlock(); }
};
__device__ Guard hold(int *w) { return Guard(w); }
__global__ void add(int *w, int *sum, int *out) {
  if (threadIdx.x) return;
  Guard first = hold(w);
  Guard second(static_cast<Guard &&>(first));
  const int v = ++*sum;
  second.unlock();
  out[0] = v;
}

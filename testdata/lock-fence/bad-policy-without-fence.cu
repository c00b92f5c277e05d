// One of the two instantiations leaves the fences out.
template <bool Fenced> struct Lock {
  int *word;
  __device__ void in() { while (atomicCAS(word, 0, 1)) {} if (Fenced) __threadfence(); }
  __device__ void out() { if constexpr (Fenced) __threadfence(); atomicExch(word, 0); }
};
template <bool F> __global__ void add(Lock<F> lock, int *sum) {
  lock.in();
  *sum += 1; // expect: lock-fence
  lock.out();
}
void run(int *w, int *s) { add<true><<<8, 1>>>({w}, s); add<false><<<8, 1>>>({w}, s); }

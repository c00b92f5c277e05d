// The lock is reached through a base class, by a static call.
template <class Derived> struct Lockable {
  __device__ void enter() { while (!static_cast<Derived *>(this)->attempt()) {} __threadfence(); } // expect: warp-spin
};
struct Word : Lockable<Word> {
  unsigned bits;
  __device__ bool attempt() { return !(atomicOr(&bits, 4u) & 4u); }
  __device__ void leave() { __threadfence(); atomicAnd(&bits, ~4u); }
};
__global__ void add(Word *w, int *sum) { w->enter(); ++*sum; w->leave(); }

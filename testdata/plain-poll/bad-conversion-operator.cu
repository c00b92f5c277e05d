// The flag's class reads it with a plain load.
template <class T> class Flag {
  T value_;
public:
  __device__ operator T() const { return value_; }
  __device__ void set(T v) { atomicExch(&value_, v); }
};
__global__ void wait(Flag<int> *flag) {
  if (blockIdx.x == 0) flag->set(1);
  else while (!*flag) {} // expect: plain-poll
}

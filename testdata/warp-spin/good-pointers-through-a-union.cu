// The two pointers come through the same union, and are still two: the host returns the credits.
struct Ring { unsigned *tickets; volatile unsigned *credits; };
template <class T> __device__ T load_constant(const T *from) {
  union { unsigned long long bits[1]; T value; };
  for (int i = 0; i < 1; i++) bits[i] = __ldg((const unsigned long long *)from + i);
  return value;
}
__global__ void post(const Ring *ring) {
  typeof(*ring->tickets) ticket = atomicAdd(load_constant(&ring->tickets), 1);
  while (ticket - *load_constant(&ring->credits) >= 64) {}
  atomicAdd(load_constant(&ring->tickets) + 1, 1);
}
// gap: address

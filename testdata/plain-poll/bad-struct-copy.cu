// The whole descriptor is copied on each turn, by plain loads.
struct Descriptor { int status, value; };
__global__ void wait(const Descriptor *d, int *out) {
  Descriptor seen;
  do seen = d[blockIdx.x]; // expect: plain-poll
  while (seen.status == 0);
  out[blockIdx.x] = seen.value;
}

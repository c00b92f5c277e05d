// `volatile` applies to the typedef as a whole, which is the pointer and not the data.
typedef unsigned *flag_ptr;

__global__ void follow(flag_ptr flags) {
  if (threadIdx.x != 0) return;
  volatile flag_ptr previous = flags + blockIdx.x;
  while (!*previous); // expect: plain-poll
  atomicExch(flags + blockIdx.x + 1, 1u);
}

// The copy that `auto` makes is neither volatile nor a reference.
__global__ void wait(volatile int *flags) {
  auto flag = flags[blockIdx.x];
  while (flag == 0) __nanosleep(100); // expect: plain-poll
}

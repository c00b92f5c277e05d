__device__ inline void wait_for(int *flag) {
  while (!*flag) {}
}

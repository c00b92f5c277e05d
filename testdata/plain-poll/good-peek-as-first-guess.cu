// The plain read is only the first guess.
__global__ void wait(int *flag) {
  int seen = *flag;
  while (seen == 0) seen = atomicAdd(flag, 0);
}

// A relaxed atomic on another word does not order the plain load.
__global__ void wait(int *flag, int *beats) {
  while (*flag == 0) atomicAdd(beats, 1); // expect: plain-poll
}

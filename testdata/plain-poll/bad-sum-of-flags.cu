// The flags are added up afresh on each turn, by plain loads.
__global__ void gather(int *flags) {
  int count = 0;
  while (count < gridDim.x) { // expect: plain-poll
    count = 0;
    for (int b = 0; b < gridDim.x; b++) count += flags[b];
  }
}

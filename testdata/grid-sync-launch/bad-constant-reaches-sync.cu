// The second launch asks for both phases, which is the one way to the sync.
#include <cooperative_groups.h>

enum { SEND = 1, RECEIVE = 2 };

__global__ void exchange(int *wire, int *inbox, int phases) {
  auto grid = cooperative_groups::this_grid();
  if (phases & SEND) wire[grid.thread_rank()] = blockIdx.x;
  if (phases == (SEND | RECEIVE)) grid.sync();
  if (phases & RECEIVE) inbox[grid.thread_rank()] = wire[grid.size() - 1 - grid.thread_rank()];
}

void run(int *wire, int *inbox) {
  exchange<<<4, 64>>>(wire, inbox, SEND);
  exchange<<<4, 64>>>(wire, inbox, SEND | RECEIVE); // expect: grid-sync-launch
}

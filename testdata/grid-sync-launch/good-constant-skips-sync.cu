// A field of the argument turns the sync on, and the plain launch leaves it off.
#include <cooperative_groups.h>

struct Options { float gain; bool normalise; };

__global__ void amplify(float *x, float *out, Options options) {
  auto grid = cooperative_groups::this_grid();
  x[grid.thread_rank()] *= options.gain;
  if (options.normalise) {
    grid.sync();
    out[grid.thread_rank()] = x[grid.thread_rank()] / x[0];
  }
}

void run(float *x, float *out) { amplify<<<4, 64>>>(x, out, Options{2.f, false}); }

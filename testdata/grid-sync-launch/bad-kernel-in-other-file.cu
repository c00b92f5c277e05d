// The kernel, which syncs the grid, is defined in the file that the flags name.
// flags: testdata/grid-sync-launch/relax_kernel.cuh
namespace solver {
__global__ void relax(float *x, int sweeps);
}

void smooth(float *x) {
  solver::relax<<<8, 128>>>(x, 10); // expect: grid-sync-launch
}

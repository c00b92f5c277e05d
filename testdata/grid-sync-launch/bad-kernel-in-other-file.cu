// The kernel, which syncs the grid, is defined in the file that the flags name.
// flags: testdata/grid-sync-launch/good-kernel-without-launch.cu
namespace solver {
__global__ void jacobi(float *x, int sweeps);
}

void smooth(float *x) {
  solver::jacobi<<<8, 128>>>(x, 10); // expect: grid-sync-launch
}

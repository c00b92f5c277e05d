// nvcc takes chevrons with spaces in them, as some editors write them. The launch is plain.
#include "shift_kernel.cuh"

void shift_cells(int *cells)
{
    shift << < 2, 64 >> > (cells); // expect: grid-sync-launch
}

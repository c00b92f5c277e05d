// The header's launcher, which nothing calls, gives the block: rows of three threads.
// flags: -arch=sm_90
#include "rows.cuh"

template void mirror<3>(int *, bool);

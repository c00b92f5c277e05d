// Both coordinates are tested, so one thread of the 8 by 8 block spins.
__global__ void tile_count(int *lock, int *tiles)
{
    if (threadIdx.x == 0 && threadIdx.y == 0)
    {
        while (atomicCAS(lock, 0, 1) != 0);
        __threadfence();
        ++*tiles;
        __threadfence();
        atomicExch(lock, 0);
    }
}

void count_tiles(int *lock, int *tiles) { tile_count<<<dim3(4, 4), dim3(8, 8)>>>(lock, tiles); }

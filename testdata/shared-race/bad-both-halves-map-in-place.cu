// Two groups map one tile in place, so a cell may be doubled twice.
struct Twice {
  template <class T> __device__ static T apply(T value) { return 2 * value; }
};

template <class Map> __device__ void map_in_place(float *tile) {
  for (int i = threadIdx.x % 128; i < 256; i += 128)
    tile[i] = Map::apply(tile[i]); // expect: shared-race
}

__global__ void __launch_bounds__(256) twice(float *v) {
  __shared__ float tile[256];
  tile[threadIdx.x] = v[blockIdx.x * 256 + threadIdx.x];
  __syncthreads();
  map_in_place<Twice>(tile);
  __syncthreads();
  v[blockIdx.x * 256 + threadIdx.x] = tile[255 - threadIdx.x];
}

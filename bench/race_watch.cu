// Correct programs that check their own results and print their kernel's time. -DPROGRAM=NAME
// builds one; the kernels are templates so that its module holds no other. A comment at the end of
// a line gives the role that a finding would give it. With -DPLANTED one block, which the argument
// picks, has a race.
#include <cstdio>
#include <cstdlib>
#include <vector>

#pragma nv_diag_suppress declared_but_not_referenced // The other programs' sizes.

constexpr int THREADS = 1 << 20, BLOCK = 256, BLOCKS = THREADS / BLOCK;
constexpr int LOCKED_ITEMS = 1 << 24, REDUCED_ITEMS = 1 << 26;
constexpr int NODES = 1 << 16, BUCKETS = 1 << 13, CHAINED_KEYS = 1 << 15;
constexpr int ITEMS_A_THREAD = 8, SCANNED_ITEMS = THREADS * ITEMS_A_THREAD;
constexpr int KEYS = 1 << 22, SLOTS = 2 * KEYS;
constexpr int FIELD_SIDE = 1 << 13, PATCH_WIDTH = 32, PATCH_HEIGHT = 8;
constexpr int MATRIX_SIDE = 1024, TILE = 32;

struct Node {
  int key, count, next; // Node 0 ends a chain.
};

__host__ __device__ unsigned mix(unsigned x) {
  x = (x ^ x >> 16) * 0x7feb352dU;
  x = (x ^ x >> 15) * 0x846ca68bU;
  return x ^ x >> 16;
}

#ifdef PLANTED
__constant__ unsigned victim;
#define IS_VICTIM (blockIdx.y * gridDim.x + blockIdx.x == victim % (gridDim.x * gridDim.y))
#else
#define IS_VICTIM false
#endif

__host__ __device__ int clamped(int coordinate) {
  return coordinate < 0 ? 0 : coordinate < FIELD_SIDE ? coordinate : FIELD_SIDE - 1;
}

__device__ int block_sum(int own) {
  __shared__ int sums[BLOCK];
  sums[threadIdx.x] = own;
  __syncthreads();
  for (int half = BLOCK / 2; half; half /= 2) {
    if (threadIdx.x < half)
      sums[threadIdx.x] += sums[threadIdx.x + half];
    __syncthreads();
  }
  return threadIdx.x == 0 ? sums[0] : 0;
}

template <int> __global__ void lock(const int *in, int *mutex, int *total) {
  int sum = 0;
  for (int i = blockIdx.x * BLOCK + threadIdx.x; i < LOCKED_ITEMS; i += THREADS)
    sum += in[i];
  sum = block_sum(sum);
  if (threadIdx.x == 0) {
    while (atomicCAS(mutex, 0, 1) != 0) { // acquire
    }
    __threadfence();
    *total += sum; // access
    if (!IS_VICTIM)
      __threadfence();
    atomicExch(mutex, 0); // release
  }
}

template <int> __global__ void bucket_locks(int *mutexes, int *heads, Node *nodes) {
  int own = 1 + blockIdx.x * BLOCK + threadIdx.x;
  int key = mix(own) % CHAINED_KEYS, bucket = mix(key) % BUCKETS;
  for (bool done = false; !done;) {
    if (atomicCAS(mutexes + bucket, 0, 1) == 0) { // acquire
      __threadfence();
      int head = heads[bucket], at = head; // access
      while (at && nodes[at].key != key)   // access
        at = nodes[at].next;               // access
      if (at) {
        nodes[at].count++; // access
      } else {
        nodes[own] = {key, 1, head}; // access
        heads[bucket] = own;         // access
      }
      if (!IS_VICTIM)
        __threadfence();
      atomicExch(mutexes + bucket, 0); // release
      done = true;
    }
  }
}

template <int> __global__ void reduction(const int *in, int *partials, int *arrivals, int *total) {
  __shared__ bool is_last;
  int sum = 0;
  for (int i = blockIdx.x * BLOCK + threadIdx.x; i < REDUCED_ITEMS; i += THREADS)
    sum += in[i];
  sum = block_sum(sum);
  if (threadIdx.x == 0) {
    partials[blockIdx.x] = sum; // access
    if (!IS_VICTIM)
      __threadfence();
    int earlier = atomicAdd(arrivals, 1); // acquire, release
    __threadfence();
    is_last = earlier == BLOCKS - 1;
  }
  __syncthreads();
  if (!is_last)
    return;
  sum = 0;
  for (int i = threadIdx.x; i < BLOCKS; i += BLOCK)
    sum += partials[i]; // access
  sum = block_sum(sum);
  if (threadIdx.x == 0)
    *total = sum;
}

// The ticket, not the block's number, picks the tile, so the tile before it has always started.
template <int>
__global__ void scan(const int *in, int *out, int *ticket, int *prefixes, volatile int *ready) {
  __shared__ int sums[BLOCK], shared_tile, shared_prefix;
  if (threadIdx.x == 0)
    shared_tile = atomicAdd(ticket, 1);
  __syncthreads();
  int tile = shared_tile, first = (tile * BLOCK + threadIdx.x) * ITEMS_A_THREAD;
  int items[ITEMS_A_THREAD], own = 0;
  for (int i = 0; i < ITEMS_A_THREAD; i++)
    items[i] = own += in[first + i];
  int through_own = own;
  for (int distance = 1; distance < BLOCK; distance *= 2) {
    sums[threadIdx.x] = through_own;
    __syncthreads();
    if (threadIdx.x >= distance)
      through_own += sums[threadIdx.x - distance];
    __syncthreads();
  }
  if (threadIdx.x == BLOCK - 1) {
    int prefix = 0;
    if (tile) {
      while (!ready[tile - 1]) { // acquire
      }
      __threadfence();
      prefix = prefixes[tile - 1]; // access
    }
    prefixes[tile] = prefix + through_own; // access
    if (!IS_VICTIM)
      __threadfence();
    ready[tile] = 1; // release
    shared_prefix = prefix;
  }
  __syncthreads();
  for (int i = 0; i < ITEMS_A_THREAD; i++)
    out[first + i] = shared_prefix + through_own - own + items[i];
}

template <int> __global__ void hash_table(int *keys, unsigned *payloads) {
  for (int key = 1 + blockIdx.x * BLOCK + threadIdx.x; key <= KEYS; key += THREADS) {
    unsigned slot = mix(key) % SLOTS;
    while (atomicCAS(keys + slot, 0, key) != 0) // access
      slot = (slot + 1) % SLOTS;
    payloads[IS_VICTIM ? slot ^ 1 : slot] = mix(~key); // access
  }
}

template <int> __global__ void stencil(const float *in, float *out) {
  constexpr int WIDTH = PATCH_WIDTH + 2, HEIGHT = PATCH_HEIGHT + 2;
  __shared__ float patch[HEIGHT][WIDTH];
  int x = threadIdx.x + 1, y = threadIdx.y + 1;
  for (int top = blockIdx.y * PATCH_HEIGHT; top < FIELD_SIDE; top += gridDim.y * PATCH_HEIGHT) {
    for (int left = blockIdx.x * PATCH_WIDTH; left < FIELD_SIDE; left += gridDim.x * PATCH_WIDTH) {
      for (int i = threadIdx.y * PATCH_WIDTH + threadIdx.x; i < WIDTH * HEIGHT; i += BLOCK) {
        int row = clamped(top + i / WIDTH - 1), column = clamped(left + i % WIDTH - 1);
        patch[i / WIDTH][i % WIDTH] = in[row * FIELD_SIDE + column]; // access
      }
      if (!IS_VICTIM)
        __syncthreads();
      float sum = patch[y][x - 1] + patch[y][x + 1] + patch[y - 1][x] + patch[y + 1][x]; // access
      out[(top + threadIdx.y) * FIELD_SIDE + left + threadIdx.x] = sum / 4;
      __syncthreads();
    }
  }
}

template <int> __global__ void tiled_product(const float *a, const float *b, float *c) {
  __shared__ float left[TILE][TILE], right[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
  float sum = 0;
  for (int k = 0; k < MATRIX_SIDE; k += TILE) {
    left[y][x] = a[row * MATRIX_SIDE + k + x];       // access
    right[y][x] = b[(k + y) * MATRIX_SIDE + column]; // access
    __syncthreads();
    for (int i = 0; i < TILE; i++)
      sum += left[y][i] * right[i][x]; // access
    if (!IS_VICTIM)
      __syncthreads();
  }
  c[row * MATRIX_SIDE + column] = sum;
}

#define REQUIRE(condition) require(condition, #condition, __LINE__)
#define CUDA(call) require_success(call, __LINE__)

static void require(bool holds, const char *what, int line) {
  if (holds)
    return;
  std::fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, line, what);
  std::exit(1);
}

static void require_success(cudaError_t error, int line) {
  require(error == cudaSuccess, cudaGetErrorName(error), line);
}

// Inputs repeat, so that setting them up and checking a sum take little of the process's time.
constexpr int PERIOD = 4099;

static int input_at(int index) {
  return mix(index % PERIOD) % 16;
}

inline int input_sum(int count) {
  int sum = 0;
  for (int i = 0; i < PERIOD; i++)
    sum += input_at(i) * (count / PERIOD + (i < count % PERIOD));
  return sum;
}

template <class T> static T *allocate(size_t count) {
  T *items;
  CUDA(cudaMalloc(&items, count * sizeof(T)));
  return items;
}

template <class T> static const T *input(size_t count) {
  T period[PERIOD], *items = allocate<T>(count);
  for (int i = 0; i < PERIOD; i++)
    period[i] = input_at(i);
  CUDA(cudaMemcpy(items, period, sizeof period, cudaMemcpyHostToDevice));
  for (size_t filled = PERIOD; filled < count; filled *= 2) {
    size_t more = filled < count - filled ? filled : count - filled;
    CUDA(cudaMemcpy(items + filled, items, more * sizeof(T), cudaMemcpyDeviceToDevice));
  }
  return items;
}

template <class T> static std::vector<T> download(const T *items, size_t count) {
  std::vector<T> copy(count);
  CUDA(cudaMemcpy(copy.data(), items, count * sizeof(T), cudaMemcpyDeviceToHost));
  return copy;
}

// The mean of the launches after the first. Each starts with `count` zeroes at `state`.
template <class Launch> static float milliseconds(int *state, size_t count, Launch launch) {
  constexpr int TIMED = 3;
  cudaEvent_t start, end;
  CUDA(cudaEventCreate(&start));
  CUDA(cudaEventCreate(&end));
  float total = 0;
  for (int i = 0; i <= TIMED; i++) {
    if (count)
      CUDA(cudaMemsetAsync(state, 0, count * sizeof(int)));
    CUDA(cudaEventRecord(start));
    launch();
    CUDA(cudaGetLastError());
    CUDA(cudaEventRecord(end));
    CUDA(cudaEventSynchronize(end));
    float time;
    CUDA(cudaEventElapsedTime(&time, start, end));
    total += i ? time : 0;
    if (!i)
      std::printf("first launch %.4f\n", time);
  }
  return total / TIMED;
}

template <int ZERO> float run_lock() {
  const int *in = input<int>(LOCKED_ITEMS);
  int *state = allocate<int>(2);
  float time = milliseconds(state, 2, [&] { lock<ZERO><<<BLOCKS, BLOCK>>>(in, state, state + 1); });
  REQUIRE(download(state, 2)[1] == input_sum(LOCKED_ITEMS));
  return time;
}

template <int ZERO> float run_bucket_locks() {
  int *mutexes = allocate<int>(2 * BUCKETS), *heads = mutexes + BUCKETS;
  Node *nodes = allocate<Node>(1 + NODES);
  float time = milliseconds(mutexes, 2 * BUCKETS, [&] {
    bucket_locks<ZERO><<<NODES / BLOCK, BLOCK>>>(mutexes, heads, nodes);
  });
  std::vector<int> expected(CHAINED_KEYS), found(CHAINED_KEYS);
  for (int own = 1; own <= NODES; own++)
    expected[mix(own) % CHAINED_KEYS]++;
  std::vector<Node> chains = download(nodes, 1 + NODES);
  for (int head : download(heads, BUCKETS)) {
    for (int at = head; at; at = chains.at(at).next) {
      REQUIRE(found.at(chains.at(at).key) == 0);
      found[chains[at].key] = chains[at].count;
    }
  }
  REQUIRE(found == expected);
  return time;
}

template <int ZERO> float run_reduction() {
  const int *in = input<int>(REDUCED_ITEMS);
  int *state = allocate<int>(2), *partials = allocate<int>(BLOCKS);
  float time = milliseconds(
      state, 2, [&] { reduction<ZERO><<<BLOCKS, BLOCK>>>(in, partials, state, state + 1); });
  REQUIRE(download(state, 2)[1] == input_sum(REDUCED_ITEMS));
  return time;
}

template <int ZERO> float run_scan() {
  const int *in = input<int>(SCANNED_ITEMS);
  int *out = allocate<int>(SCANNED_ITEMS), *prefixes = allocate<int>(2 * BLOCKS + 1);
  int *ready = prefixes + BLOCKS, *ticket = ready + BLOCKS;
  float time = milliseconds(prefixes, 2 * BLOCKS + 1, [&] {
    scan<ZERO><<<BLOCKS, BLOCK>>>(in, out, ticket, prefixes, ready);
  });
  int index = 0, sum = 0;
  for (int scanned : download(out, SCANNED_ITEMS)) {
    sum += input_at(index++);
    REQUIRE(scanned == sum);
  }
  return time;
}

template <int ZERO> float run_hash_table() {
  int *keys = allocate<int>(SLOTS);
  unsigned *payloads = allocate<unsigned>(SLOTS);
  float time =
      milliseconds(keys, SLOTS, [&] { hash_table<ZERO><<<BLOCKS, BLOCK>>>(keys, payloads); });
  std::vector<int> stored = download(keys, SLOTS);
  std::vector<unsigned> values = download(payloads, SLOTS);
  std::vector<bool> seen(1 + KEYS);
  int count = 0;
  for (int slot = 0; slot < SLOTS; slot++) {
    if (int key = stored[slot]) {
      REQUIRE(!seen.at(key) && values[slot] == mix(~key));
      seen[key] = true;
      count++;
    }
  }
  REQUIRE(count == KEYS);
  return time;
}

template <int ZERO> float run_stencil() {
  const float *in = input<float>(FIELD_SIDE * FIELD_SIDE);
  float *out = allocate<float>(FIELD_SIDE * FIELD_SIDE);
  const dim3 grid(32, BLOCKS / 32), block(PATCH_WIDTH, PATCH_HEIGHT);
  float time = milliseconds(nullptr, 0, [&] { stencil<ZERO><<<grid, block>>>(in, out); });
  auto cell = [](int y, int x) { return input_at(clamped(y) * FIELD_SIDE + clamped(x)); };
  // The first row, the last, and rows at every height within a patch.
  for (int row = 0; row < FIELD_SIDE + 127; row += 127) {
    int y = clamped(row), x = 0;
    for (float mean : download(out + y * FIELD_SIDE, FIELD_SIDE)) {
      REQUIRE(mean * 4 == cell(y, x - 1) + cell(y, x + 1) + cell(y - 1, x) + cell(y + 1, x));
      x++;
    }
  }
  return time;
}

template <int ZERO> float run_tiled_product() {
  constexpr int CELLS = MATRIX_SIDE * MATRIX_SIDE;
  const float *a = input<float>(2 * CELLS), *b = a + CELLS;
  float *c = allocate<float>(CELLS);
  const dim3 grid(MATRIX_SIDE / TILE, MATRIX_SIDE / TILE), block(TILE, TILE);
  float time = milliseconds(nullptr, 0, [&] { tiled_product<ZERO><<<grid, block>>>(a, b, c); });
  std::vector<float> product = download(c, CELLS);
  for (int cell = 0; cell < CELLS; cell += 251) {
    int row = cell / MATRIX_SIDE, column = cell % MATRIX_SIDE, sum = 0;
    for (int k = 0; k < MATRIX_SIDE; k++)
      sum += input_at(row * MATRIX_SIDE + k) * input_at(CELLS + k * MATRIX_SIDE + column);
    REQUIRE(product[cell] == sum);
  }
  return time;
}

#define PASTE(a, b) a##b
#define RUN(name) PASTE(run_, name)<0>()

int main(int, [[maybe_unused]] char **arguments) {
#ifdef PLANTED
  unsigned block = mix(std::atoi(arguments[1]));
  CUDA(cudaMemcpyToSymbol(victim, &block, sizeof block));
#endif
  std::printf("milliseconds %.4f\n", RUN(PROGRAM));
}

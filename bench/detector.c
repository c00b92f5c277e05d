// The race detector's speed and memory on synthetic streams that have no race. Each stream runs in
// a process of its own, and its median is shown. Arguments choose the streams whose names start
// with one of them.
#include "common/order/detector.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MEMORY_LIMIT ((size_t)2 << 30)
#define MUTEXES UINT64_C(0x10000000)
#define INPUT UINT64_C(0x20000000)
#define OUTPUT UINT64_C(0x30000000)

enum { BLOCK = 256, BUCKETS = 1 << 13, TILE = 32, RESIDENT_BLOCKS = 64, ROUNDS = 5 };
static const uint16_t tile_threads = TILE * TILE;

typedef struct {
  Detector *detector;
  uint32_t grid;
  uint64_t events;
  uint32_t try_lock, lock_result, unlock, fence, load, store;
} Stream;

static Stream new_stream(void) {
  Detector *detector = new_detector(MEMORY_LIMIT);
  Stream stream = {.detector = detector};
  stream.grid = add_grid(detector, (GridTraits){.cluster_size = 1});
  Operation atomic = {ACTION_UPDATE, PTX_ORDER_RELAXED, PTX_SCOPE_GPU, 4, .roles = ROLE_RELEASE};
  stream.unlock = add_operation(detector, atomic);
  atomic.roles = ROLE_ACQUIRE;
  stream.try_lock = add_operation(detector, atomic);
  atomic.action = ACTION_RESULT;
  stream.lock_result = add_operation(detector, atomic);
  stream.fence =
      add_operation(detector, (Operation){ACTION_FENCE, PTX_ORDER_SC, .scope = PTX_SCOPE_GPU});
  stream.load = add_operation(detector, (Operation){ACTION_READ, .size = 4});
  stream.store = add_operation(detector, (Operation){ACTION_WRITE, .size = 4});
  return stream;
}

static void emit(Stream *stream, Event *event, uint32_t operation, uint64_t address) {
  event->operation = operation;
  event->address = address;
  event->value = (uint16_t)++stream->events;
  add_event(stream->detector, event);
}

static uint32_t mix(uint32_t x) {
  x = (x ^ x >> 16) * 0x7feb352dU;
  x = (x ^ x >> 15) * 0x846ca68bU;
  return x ^ x >> 16;
}

// As on a GPU, the warps of the resident blocks take turns.
static Event thread_at(const Stream *stream, uint32_t turn) {
  uint32_t wave = turn / (RESIDENT_BLOCKS * BLOCK), warp = turn % (RESIDENT_BLOCKS * BLOCK) / 32;
  return (Event){.grid = stream->grid,
                 .block = wave * RESIDENT_BLOCKS + warp % RESIDENT_BLOCKS,
                 .thread = (uint16_t)(warp / RESIDENT_BLOCKS * 32 + turn % 32)};
}

static void pass_locks(Stream *stream, uint32_t threads, uint32_t locks) {
  for (uint32_t turn = 0; turn < threads; turn++) {
    Event event = thread_at(stream, turn);
    uint64_t offset = UINT64_C(4) * (mix(turn) % locks);
    emit(stream, &event, stream->try_lock, MUTEXES + offset);
    emit(stream, &event, stream->lock_result, MUTEXES + offset);
    emit(stream, &event, stream->fence, 0);
    emit(stream, &event, stream->load, OUTPUT + offset);
    emit(stream, &event, stream->store, OUTPUT + offset);
    emit(stream, &event, stream->fence, 0);
    emit(stream, &event, stream->unlock, MUTEXES + offset);
  }
}

static void one_lock(Stream *stream, uint32_t threads) {
  pass_locks(stream, threads, 1);
}

static void bucket_locks(Stream *stream, uint32_t threads) {
  pass_locks(stream, threads, BUCKETS);
}

static uint64_t cell(uint64_t matrix, uint64_t side, uint64_t row, uint64_t column) {
  return matrix + 4 * (row * side + column);
}

static void multiply_tile(Stream *stream, uint32_t side, uint32_t block) {
  const uint64_t a = INPUT, b = cell(a, side, side, 0);
  const uint64_t left = SHARED_ADDRESS, right = cell(left, TILE, TILE, 0);
  uint32_t top = block / (side / TILE) * TILE, first_column = block % (side / TILE) * TILE;
  Event event = {.grid = stream->grid, .block = block};
  for (uint32_t k = 0; k < side; k += TILE) {
    for (event.thread = 0; event.thread < tile_threads; event.thread++) {
      uint32_t y = event.thread / TILE, x = event.thread % TILE;
      emit(stream, &event, stream->load, cell(a, side, top + y, k + x));
      emit(stream, &event, stream->store, cell(left, TILE, y, x));
      emit(stream, &event, stream->load, cell(b, side, k + y, first_column + x));
      emit(stream, &event, stream->store, cell(right, TILE, y, x));
    }
    event.block_barriers++;
    for (event.thread = 0; event.thread < tile_threads; event.thread++) {
      for (uint32_t i = 0; i < TILE; i++) {
        emit(stream, &event, stream->load, cell(left, TILE, event.thread / TILE, i));
        emit(stream, &event, stream->load, cell(right, TILE, i, event.thread % TILE));
      }
    }
    event.block_barriers++;
  }
  for (event.thread = 0; event.thread < tile_threads; event.thread++)
    emit(stream, &event, stream->store,
         cell(OUTPUT, side, top + event.thread / TILE, first_column + event.thread % TILE));
}

static void tiled_product(Stream *stream, uint32_t side) {
  for (uint32_t block = 0; block < side / TILE * (side / TILE); block++)
    multiply_tile(stream, side, block);
}

typedef struct {
  const char *name;
  void (*generate)(Stream *stream, uint32_t size);
  uint32_t size;
} Workload;

static const Workload workloads[] = {
    {"one lock, 100,000 threads", one_lock, 100000},
    {"one lock, 300,000 threads", one_lock, 300000},
    {"one lock, 1,000,000 threads", one_lock, 1000000},
    {"bucket locks, 8,192 for 65,536 threads", bucket_locks, 1 << 16},
    {"bucket locks, 8,192 for 1,000,000 threads", bucket_locks, 1000000},
    {"tiled product, 256 by 256", tiled_product, 256},
};

// Processor time, so that a busy machine disturbs the figures less.
static double seconds_used(void) {
  struct timespec now;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static int by_value(const void *left, const void *right) {
  return (*(const double *)left > *(const double *)right) -
         (*(const double *)left < *(const double *)right);
}

// Each round starts with no memory, so it pays for its page faults.
static void measure(const Workload *workload) {
  double seconds[ROUNDS];
  Stream stream;
  unsigned forgotten = 0;
  for (unsigned round = 0; round < ROUNDS; round++) {
    double start = seconds_used();
    stream = new_stream();
    workload->generate(&stream, workload->size);
    seconds[round] = seconds_used() - start;
    if (races_so_far(stream.detector).count)
      errx(EXIT_FAILURE, "%s: a false race", workload->name);
    forgotten = times_forgotten(stream.detector);
    free_detector(stream.detector);
  }
  qsort(seconds, ROUNDS, sizeof *seconds, by_value);
  double median = seconds[ROUNDS / 2];
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  printf("| %s | %llu | %.3f | %.1f | %ld | %u |\n", workload->name,
         (unsigned long long)stream.events, median, (double)stream.events / median / 1e6,
         usage.ru_maxrss / 1024, forgotten);
}

static bool measure_apart(const Workload *workload) {
  fflush(stdout);
  pid_t child = fork();
  if (!child) {
    measure(workload);
    exit(EXIT_SUCCESS);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0)
    err(EXIT_FAILURE, "cannot run a process");
  if (WIFSIGNALED(status))
    warnx("%s: %s", workload->name, strsignal(WTERMSIG(status)));
  return status == 0;
}

int main(int count, char **words) {
  puts("| stream | events | seconds | million events a second | peak RSS, MiB | times forgotten |");
  puts("|---|---|---|---|---|---|");
  bool has_passed = true;
  for (size_t i = 0; i < COUNT_OF(workloads); i++) {
    bool is_chosen = count == 1;
    for (int word = 1; word < count; word++)
      is_chosen |= !strncmp(workloads[i].name, words[word], strlen(words[word]));
    if (is_chosen)
      has_passed &= measure_apart(workloads + i);
  }
  return has_passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

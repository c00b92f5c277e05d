// The life of one block.
#include "verifier/sim/machine/machine.h"

#include <stdlib.h>
#include <string.h>

static ThreadBlock *start_block(Machine *machine, Grid *grid) {
  unsigned size = block_size(grid->launch), count = (size + WARP_SIZE - 1) / WARP_SIZE;
  ThreadBlock *block = zeroed(sizeof(ThreadBlock) + count * sizeof(Warp));
  *block = (ThreadBlock){grid,
                         rank_in_grid(&grid->launch->record, grid->started),
                         (uint32_t)grid->started,
                         ++machine->blocks_made,
                         (unsigned)(grid->started % cluster_size(grid->launch)),
                         .shared = zeroed(grid->shared_size),
                         .warp_count = count,
                         .warps_alive = count};
  grid->started++;
  choose_screen(machine, block);
  const Code *code = code_of(machine->arena, grid->executable, grid->executable->planned->function);
  for (unsigned i = 0; i < count; i++) {
    Warp *warp = &block->warps[i];
    warp->block = block;
    warp->index = i;
    warp->alive = lanes_of_warp(size, i);
    warp->paths[warp->path_count++] =
        (LanePath){warp->alive, .frame = enter_frame(warp, code, NULL, warp->alive)};
  }
  PUSH(machine->arena, grid->blocks, block);
  return block;
}

void start_cluster(Machine *machine, Grid *grid) {
  ThreadBlock *blocks[LARGEST_CLUSTER] = {0};
  unsigned size = cluster_size(grid->launch);
  for (unsigned rank = 0; rank < size; rank++)
    blocks[rank] = start_block(machine, grid);
  for (unsigned rank = 0; rank < size; rank++)
    memcpy((void *)blocks[rank]->cluster, (const void *)blocks, sizeof blocks);
  restart_survey(machine);
}

void land_last_copies(Machine *machine, ThreadBlock *block) {
  for (Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++)
    for (PtxQueue queue = 0; warp->copies.count && queue < PTX_QUEUES; queue++)
      land_copies(&(Step){machine, warp, .lanes = UINT32_MAX}, queue, ALL_GROUPS);
}

void free_block(Machine *machine, ThreadBlock *block) {
  size_t kept = 0;
  EACH (open, machine->open_phases)
    if (open->block != block)
      machine->open_phases.items[kept++] = *open;
  machine->open_phases.count = kept;
  arena_free(&block->arena);
  for (Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
    while (warp->path_count)
      end_path(warp, warp->paths);
    free(warp->stacks);
  }
  free(block->shared);
  free(block);
}

uint64_t run_block(Machine *machine, ThreadBlock *block) {
  uint64_t random = next_random(machine), steps = 0;
  unsigned quantum = SHORTEST_TURN + (unsigned)(random >> 32) % (LONGEST_TURN - SHORTEST_TURN);
  for (unsigned i = 0; i < block->warp_count; i++) {
    Warp *warp = &block->warps[((random >> 8 & 0xffff) + (random & 1 ? i : block->warp_count - i)) %
                               block->warp_count];
    run_warp(machine, warp, quantum);
    steps += warp->steps + 1;
  }
  return steps;
}

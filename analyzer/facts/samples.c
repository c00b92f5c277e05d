#include "analyzer/facts/lanes.h"
#include "analyzer/facts/shapes.h"

#include <string.h>

enum { WARPS_OF_FIRST_BLOCK = 9, WARPS_OF_OTHER_BLOCKS = 2, USUAL_GRID = 64 };

// Locks and flags serve many blocks, whether or not the kernel asks which it is in.
static void choose_shape(SampledWarp *warp) {
  const Subject *subject = warp->subject;
  memcpy(warp->block_size, block_shapes(subject, false).items->size, sizeof warp->block_size);
  choose_grid(subject, warp->grid_size);
  if (!subject->shape || !subject->shape->grid[0])
    warp->grid_size[0] = USUAL_GRID;
}

static bool is_own_test(const Loop *loop, const Block *block) {
  const Block *stays = block->next[!loop_holds(loop, block->next[0])];
  return block == loop->header || stays == loop->header ||
         (stays->end == END_JUMP && stays->next[0] == loop->header);
}

// LaneValues that went round leave on some later turn: by the loop's own test, or else by any exit.
static void let_lanes_out(SampledWarp *warp, const Loop *loop) {
  Block *const *blocks = warp->subject->graph->blocks.items;
  LaneMask circling = 0;
  EACH (latch, loop->header->previous)
    if ((*latch)->id >= loop->header->id)
      circling |= warp->taken[(*latch)->id][(*latch)->next[0] != loop->header];
  for (bool wants_own_test = true; circling; wants_own_test = false) {
    bool found = !wants_own_test;
    for (unsigned id = loop->header->id; id <= loop->last->id; id++) {
      for (unsigned slot = 0; slot < successor_count(blocks[id]); slot++) {
        const Block *next = blocks[id]->next[slot];
        if (loop_holds(loop, next) || next->is_doomed ||
            (wants_own_test && !is_own_test(loop, blocks[id])))
          continue;
        warp->taken[id][slot] |= circling;
        found = true;
      }
    }
    if (found)
      return;
  }
}

static void take_branch(SampledWarp *warp, const Block *block, WarpSample *sample) {
  LaneMask running = warp->running[block->id], *taken = warp->taken[block->id];
  taken[0] = successor_count(block) ? running : 0;
  taken[1] = 0;
  if (block->end != END_BRANCH || !running)
    return;
  if (block->next[0]->is_doomed || block->next[1]->is_doomed) {
    taken[0] = block->next[0]->is_doomed ? 0 : running;
    taken[1] = block->next[1]->is_doomed ? 0 : running;
    return;
  }
  const LaneValues *condition = evaluate(warp, block->condition);
  LaneMask holds = 0, open = condition->guessed | condition->scattered;
  for (unsigned lane = 0; lane < WARP_SIZE; lane++)
    holds |= (LaneMask)(condition->numbers[lane] != 0) << lane;
  taken[0] = running & (holds | open);
  taken[1] = running & (~holds | open);
  sample->undecided[block->id] = running & condition->guessed & ~condition->scattered;
}

static SampledBytes *footprint_of(SampledWarp *warp, const Value *access, Value *value) {
  spend(warp->subject->graph, sizeof(SampledBytes));
  SampledBytes *footprint = NEW(warp->subject->graph->arena, SampledBytes);
  const LaneValues *addresses = evaluate(warp, access->operands[0]),
                   *values = value ? evaluate(warp, value) : NULL;
  footprint->lanes = warp->running[access->block->id];
  footprint->anywhere = addresses->anywhere & footprint->lanes;
  footprint->has_value = values ? ~values->scattered : 0;
  for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
    uint64_t address = (uint64_t)addresses->numbers[lane];
    footprint->addresses[lane] = (uint32_t)(address + (address >> 32) * 0x9e3779b1U);
    footprint->values[lane] = values ? (int32_t)values->numbers[lane] : 0;
  }
  return footprint;
}

static WarpSample run_warp(SampledWarp *warp, Value *const *watched_values) {
  const Graph *graph = warp->subject->graph;
  spend(graph, graph->values.count * sizeof(SampledBytes *));
  WarpSample sample = {warp->world, warp->block, warp->warp,
                       NEW_ARRAY(graph->arena, SampledBytes *, graph->values.count),
                       NEW_ARRAY(graph->arena, LaneMask, graph->blocks.count)};
  warp->stamp++;
  EACH (each, graph->blocks) {
    const Block *block = *each;
    LaneMask running = block->id ? 0 : warp->present;
    EACH (from, block->previous)
      for (unsigned slot = 0; (*from)->id < block->id && slot < successor_count(*from); slot++)
        running |= (*from)->next[slot] == block ? warp->taken[(*from)->id][slot] : 0;
    warp->running[block->id] = running;
    EACH (access, block->instructions)
      if (running && is_access(*access))
        sample.footprints[(*access)->id] =
            footprint_of(warp, *access, watched_values[(*access)->id]);
    take_branch(warp, block, &sample);
    for (const Loop *loop = block->loop; loop && loop->last == block; loop = loop->parent)
      let_lanes_out(warp, loop);
  }
  return sample;
}

static Value **values_to_watch(const Subject *subject) {
  Value **values = NEW_ARRAY(subject->graph->arena, Value *, subject->graph->values.count);
  EACH (write, subject->writes)
    if ((*write)->op == OP_STORE || (*write)->update == UPDATE_EXCHANGE ||
        (*write)->update == UPDATE_CAS)
      values[(*write)->id] = (*write)->operands[1];
  EACH (wait, subject->waits)
    EACH (poll, wait->polls)
      values[poll->read->id] =
          poll->read->update == UPDATE_OR && !is_number(poll->read->operands[1], 0)
              ? poll->read->operands[1]
              : poll->comparand;
  return values;
}

static void sample_block(SampledWarp *warp, Threads *threads, Value *const *watched_values) {
  uint32_t size = volume_of(warp->block_size, LARGEST_BLOCK), last = (size - 1) / WARP_SIZE;
  for (warp->warp = 0; warp->warp <= last; warp->warp++) {
    if (warp->warp >= (warp->block ? WARPS_OF_OTHER_BLOCKS : WARPS_OF_FIRST_BLOCK))
      warp->warp = last;
    uint32_t left = size - warp->warp * WARP_SIZE;
    warp->present = left < WARP_SIZE ? ((LaneMask)1 << left) - 1 : ALL_LANES;
    WarpSample sample = run_warp(warp, watched_values);
    PUSH(warp->subject->graph->arena, threads->samples, sample);
  }
}

const Threads *threads_of(Subject *subject) {
  enum { FIRST_BLOCKS = 3 };
  if (subject->threads)
    return subject->threads;
  const Graph *graph = subject->graph;
  subject->threads = NEW(graph->arena, Threads);
  SampledWarp warp = {.subject = subject,
                      .values = NEW_ARRAY(graph->arena, LaneValues *, graph->values.count),
                      .running = NEW_ARRAY(graph->arena, LaneMask, graph->blocks.count),
                      .taken = arena_alloc(graph->arena, graph->blocks.count * sizeof *warp.taken)};
  choose_shape(&warp);
  Value **watched_values = values_to_watch(subject);
  uint32_t last = volume_of(warp.grid_size, INT32_MAX) - 1;
  for (warp.world = 0; warp.world < WORLDS; warp.world++) {
    for (warp.block = 0; warp.block <= last; warp.block++) {
      // The first of the second row, and the last.
      if (warp.block >= FIRST_BLOCKS)
        warp.block =
            warp.block <= warp.grid_size[0] && warp.grid_size[0] < last ? warp.grid_size[0] : last;
      sample_block(&warp, subject->threads, watched_values);
    }
  }
  return subject->threads;
}

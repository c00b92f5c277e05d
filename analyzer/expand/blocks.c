// Copies a callee's blocks into the graph, in order, leaving out what constants rule out.
#include "analyzer/expand/expander.h"

#include <string.h>

enum { MOST_STEPS_IN_LOOPS = 4000000 };

static void add_edge(Expander *expander, Edges *edges, unsigned slot, Variables variables) {
  PUSH(expander->graph->arena, *edges, (Edge){expander->block, slot, variables});
}

// A lone jump just goes on in the block that it comes from.
static bool enter(Expander *expander, Edges edges) {
  if (!edges.count)
    return false;
  if (edges.count == 1 && edges.items->from->end == END_JUMP) {
    expander->block = edges.items->from;
  } else {
    expander->block = new_block(expander->graph);
    EACH (edge, edges)
      link_blocks(expander->graph, edge->from, edge->slot, expander->block);
  }
  merge_variables(expander, edges);
  return true;
}

static void leave(Expander *expander, const Activation *call, const Block *source) {
  Block *block = expander->block;
  Value *condition = source->end == END_BRANCH
                         ? truth(expander->graph, translate(expander, call, source->condition))
                         : NULL;
  block->end = END_JUMP;
  block->returning_call = source->has_return ? call->frame : block->returning_call;
  if (condition && !is_constant(condition)) {
    block->end = END_BRANCH;
    block->condition = condition;
    block->end_place = (Place){source->end_place.span, call->frame};
    add_edge(expander, &call->incoming[source->next[0]->id], 0, fork_variables(expander));
    add_edge(expander, &call->incoming[source->next[1]->id], 1, expander->variables);
  } else if (successor_count(source)) {
    const Block *next = source->next[condition && !condition->number];
    add_edge(expander, &call->incoming[next->id], 0, expander->variables);
  } else if (source->end == END_RETURN) {
    add_edge(expander, &call->incoming[call->frame->function->body->blocks.count], 0,
             expander->variables);
  } else {
    block->end = source->end;
  }
}

static void expand_block(Expander *expander, const Activation *call, const Block *source) {
  expander->steps += (unsigned)source->instructions.count + 1;
  EACH (instruction, source->instructions) {
    call->results[(*instruction)->id] = expand_instruction(expander, call, *instruction);
    if (!expander->block)
      return;
  }
  leave(expander, call, source);
}

static void expand_range(Expander *expander, const Activation *call, unsigned first, unsigned last);

static void drop_edges_from(const Activation *call, const Loop *loop, unsigned first_block) {
  const Graph *body = call->frame->function->body;
  for (unsigned id = loop->header->id; id <= loop->last->id; id++) {
    const Block *source = body->blocks.items[id];
    for (unsigned slot = 0; slot < successor_count(source); slot++) {
      Edges *edges = &call->incoming[source->next[slot]->id];
      while (edges->count && LAST(*edges).from->id >= first_block)
        edges->count--;
    }
  }
}

static void expand_loop(Expander *expander, const Activation *call, const Loop *loop) {
  Graph *graph = expander->graph;
  Block *before = expander->block;
  Variables entry = expander->variables;
  Changes *changes = changes_in_loop(expander, call, loop->header);
  Edges *latches = &call->incoming[loop->header->id];
  before->end = END_JUMP;
  for (;;) {
    expander->variables = entry;
    entry = fork_variables(expander);
    Block *header = expander->block = new_block(graph);
    link_blocks(graph, before, 0, header);
    const Span *statement = loop->header->loop_place.span;
    header->loop_place = (Place){statement ? statement : &call->frame->function->at, call->frame};
    add_loop_phis(expander, changes);
    Variables at_header = fork_variables(expander);
    latches->count = 0;
    expand_block(expander, call, loop->header);
    expand_range(expander, call, loop->header->id + 1, loop->last->id);
    bool must_repeat = false;
    if (expander->steps < MOST_STEPS_IN_LOOPS) {
      EACH (latch, *latches)
        must_repeat |= note_changes(expander, changes, &at_header, &latch->variables);
    } else {
      expander->result.loss = "its loops are nested too deeply to follow";
    }
    if (!must_repeat) {
      close_loop_phis(expander, changes, *latches);
      EACH (latch, *latches)
        link_blocks(graph, latch->from, latch->slot, header);
      latches->count = 0;
      return;
    }
    drop_edges_from(call, loop, header->id);
    graph->blocks.count = header->id;
  }
}

static void expand_range(Expander *expander, const Activation *call, unsigned first,
                         unsigned last) {
  const Graph *body = call->frame->function->body;
  for (unsigned id = first; id <= last; id++) {
    const Block *source = body->blocks.items[id];
    bool is_reached = enter(expander, call->incoming[id]);
    call->incoming[id].count = 0;
    if (is_reached && is_header(source))
      expand_loop(expander, call, source->loop);
    else if (is_reached)
      expand_block(expander, call, source);
    if (is_header(source))
      id = source->loop->last->id;
  }
}

Value *inline_call(Expander *expander, const Activation *caller, const Value *call,
                   Function *callee, unsigned count, Value *const *arguments) {
  Arena *arena = expander->graph->arena;
  const Graph *body = callee->body;
  Frame *frame = NEW(arena, Frame);
  *frame =
      (Frame){caller ? caller->frame : NULL, callee, .called_at = call ? call->place.span : NULL};
  size_t outer_chunks = expander->variables.chunks.count;
  Activation activation = {
      .frame = frame,
      .arguments = arguments,
      .argument_count = count,
      .first_local = (unsigned)outer_chunks * CHUNK_SIZE,
      .context = caller ? (caller->context ^ (uintptr_t)call) * 0x9e3779b97f4a7c15U : 0,
      .results = NEW_ARRAY(arena, Value *, body->values.count),
      .incoming = NEW_ARRAY(arena, Edges, body->blocks.count + 1)};
  for (unsigned local = 0; local < callee->local_count; local += CHUNK_SIZE)
    PUSH(arena, expander->variables.chunks, NULL);
  expander->block->end = END_JUMP;
  add_edge(expander, activation.incoming, 0, expander->variables);
  expander->depth++;
  expand_range(expander, &activation, 0, (unsigned)body->blocks.count - 1);
  expander->depth--;
  if (!enter(expander, activation.incoming[body->blocks.count])) {
    expander->block = NULL;
    return undefined(expander->graph);
  }
  Value *result = get_variable(&expander->variables, activation.first_local);
  expander->variables.chunks.count = outer_chunks;
  return result ? result : undefined(expander->graph);
}

// Chooses the functions to rehearse, and runs each until all its work has been come to.
#include "analyzer/host/rehearsal.h"

#include <string.h>

enum { MOST_RUNS = 4, STEPS_OF_A_RUN = 300000, STEPS_OF_A_FILE = 2000000 };

static Values arguments_for(HostRun *run) {
  const Function *root = run->root;
  Values arguments = {0};
  for (size_t i = 0; i < root->parameters.count; i++) {
    const Parameter *parameter = &root->parameters.items[i];
    Value *argument =
        pure_value(run->graph,
                   &(Value){.op = OP_PARAMETER,
                            .type = parameter->kind == PARAMETER_SCALAR ? INDEX_TYPE : POINTER_TYPE,
                            .number = (int64_t)i,
                            .name = parameter->name});
    if (i < 64 && root->stream_parameters >> i & 1) {
      Value *stream = made_value(run, MADE_GIVEN_STREAM, parameter->name);
      run->given = run->given ? run->given : stream;
      if (root->stream_references >> i & 1)
        write_at(run, argument, stream);
      else
        argument = stream;
    }
    PUSH(run->arena, arguments, argument);
  }
  return arguments;
}

static void run_once(Rehearsal *rehearsal, Function *root, Map *traveled) {
  Arena arena = {0};
  Graph graph = {.arena = &arena};
  size_t steps = rehearsal->steps_left < STEPS_OF_A_RUN ? rehearsal->steps_left : STEPS_OF_A_RUN;
  HostRun run = {.rehearsal = rehearsal,
                 .arena = &arena,
                 .graph = &graph,
                 .root = root,
                 .traveled = traveled,
                 .steps_left = steps,
                 .first_hazard = rehearsal->hazards->all.count};
  Values arguments = arguments_for(&run);
  if (!run.given && outline_of(rehearsal, root)->asks)
    run.given = run.current = made_value(&run, MADE_GIVEN_STREAM, "");
  Enqueued callers_work = {.stream = stream_of(&run, run.given)};
  if (run.given)
    submit(&run, &callers_work);
  run_function(&run, NULL, NULL, root, arguments);
  judge_end(&run);
  rehearsal->steps_left -= steps - run.steps_left;
  arena_free(&arena);
}

static void run_root(Rehearsal *rehearsal, Function *root) {
  Map traveled = {0};
  size_t known = SIZE_MAX;
  for (unsigned runs = 0; runs < MOST_RUNS && traveled.count != known; runs++) {
    known = traveled.count;
    rehearsal->has_left_work = false;
    run_once(rehearsal, root, &traveled);
    if (!rehearsal->has_left_work)
      break;
  }
}

static bool is_given_a_stream(Rehearsal *rehearsal, Function *function) {
  return function->stream_parameters || outline_of(rehearsal, function)->asks;
}

// In the order of their runs. A stray explains the races that it causes, and a caller's guesses may
// keep it from a function.
typedef enum { ROOT_WITH_STREAM, ROOT_UNCALLED, ROOT_UNREACHED, ROOT_KINDS } RootKind;

static bool is_root(Rehearsal *rehearsal, Function *function, RootKind kind) {
  if (is_given_a_stream(rehearsal, function))
    return kind == ROOT_WITH_STREAM;
  if (kind == ROOT_WITH_STREAM || function->is_lambda ||
      !(outline_of(rehearsal, function)->overlaps || function->takes_tensor))
    return false;
  return kind == ROOT_UNCALLED ? !function->definition->is_called
                               : !map_get(&rehearsal->entered, &function, sizeof(Function *));
}

static bool is_stray(const struct Hazards *hazards, Place place) {
  EACH (hazard, hazards->all)
    if (hazard->kind == HAZARD_STRAY && !hazard->cannot_name_stream && place.span &&
        hazard->later.place.span == place.span)
      return true;
  return false;
}

struct Hazards *rehearse(Arena *arena, const RehearsalRequest *request) {
  Arena scratch = {0};
  Rehearsal rehearsal = {arena,
                         &scratch,
                         request,
                         NEW(arena, struct Hazards),
                         .has_stream_for_each_thread = request->has_stream_for_each_thread,
                         .steps_left = STEPS_OF_A_FILE};
  EACH (function, request->functions)
    if ((*function)->sides == SIDE_HOST &&
        !((*function)->is_template && (*function)->definition->is_instantiated))
      outline_of(&rehearsal, *function);
  size_t count = rehearsal.reached.count;
  for (size_t i = 0; i < ROOT_KINDS * count; i++) {
    Function *function = rehearsal.reached.items[i % count];
    const Outline *outline = outline_of(&rehearsal, function);
    bool is_wanted = is_root(&rehearsal, function, (RootKind)(i / count));
    if (is_wanted && outline->work && function->sides == SIDE_HOST &&
        !function->body->is_irreducible)
      run_root(&rehearsal, function);
  }
  arena_free(&scratch);
  EACH (hazard, rehearsal.hazards->all)
    hazard->is_explained =
        hazard->kind != HAZARD_STRAY && (is_stray(rehearsal.hazards, hazard->later.place) ||
                                         is_stray(rehearsal.hazards, hazard->earlier.place));
  return rehearsal.hazards;
}

// Runs one made-up launch in the simulator.
#include "verifier/deep/rig.h"

#include "verifier/judge/hang.h"
#include "verifier/watch/symptoms.h"

#include <inttypes.h>
#include <string.h>

// Between the regions of the arguments and those of the pointers that memory holds.
#define VARIABLES_BASE (UINT64_C(1) << 47)
enum { MOST_ARGUMENTS_TOLD = 6 };

const char *open_rig(Arena *arena, Rig *rig, Report *report, const char *ptx) {
  *rig = (Rig){
      arena, report,
      .request = {
          .report = report, .watch_all = true, .suspects_barriers = true, .logs = true, .seed = 1}};
  rig->server =
      (Server){.machine = {arena, &rig->loading, .report = report, .seed = 1,
                           .memory = {reserve(SIM_MEMORY_SIZE / 16), .base = VARIABLES_BASE,
                                      .span = SIM_MEMORY_SIZE / 16}},
               .request = &rig->request,
               .makes_inputs_up = true};
  if (!load_ptx(&rig->server, ptx) || rig->loading.trouble)
    return rig->loading.trouble;
  rig->module = rig->server.modules.items[0];
  return NULL;
}

// nvcc and clang mangle what precedes a kernel's own name differently.
static const char *from_own_name(Arena *arena, const char *symbol, const char *name) {
  const char *own = strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
  const char *found = strstr(symbol, arena_printf(arena, "%zu%s", strlen(own), own));
  return found ? found : symbol;
}

const PlannedKernel *entry_for(const Rig *rig, const Kernel *kernel, const Scenario *scenario) {
  const PlannedKernel *named = NULL;
  size_t entries = 0, namesakes = 0;
  const char *wanted =
      scenario->symbol ? from_own_name(rig->arena, scenario->symbol, kernel->name) : "";
  EACH (entry, rig->module->plan->kernels) {
    if (!is_kernel_named(entry->function->name, kernel->name))
      continue;
    if (!strcmp(from_own_name(rig->arena, entry->function->name, kernel->name), wanted))
      return entry;
    named = entry;
    entries++;
  }
  EACH (other, rig->report->files.items->kernels)
    namesakes += !strcmp(other->name, kernel->name);
  return entries == 1 && namesakes == 1 ? named : NULL;
}

static uint64_t bits_of(const MadeUpLaunch *inputs, const Argument *argument, unsigned size) {
  const Scenario *scenario = &inputs->scenario;
  if (is_pointer_argument(argument))
    return made_up_pointer((size_t)(argument - scenario->arguments.items));
  if (argument->role == ARGUMENT_IS_REAL)
    return size == sizeof(double)  ? UINT64_C(0x3ff0000000000000)
           : size == sizeof(float) ? 0x3f800000
                                   : 0x3c00;
  return (uint64_t)number_for_argument(scenario, argument, inputs->size, inputs->takes_modes);
}

static char *make_parameters(Arena *arena, const Executable *executable,
                             const MadeUpLaunch *inputs) {
  char *bytes = arena_alloc(arena, executable->parameter_size + 1);
  EACH (argument, inputs->scenario.arguments) {
    if (argument->parameter >= executable->parameters.count)
      continue;
    Passed place = executable->parameters.items[argument->parameter];
    unsigned size = argument->size ? argument->size : place.size;
    uint64_t bits = bits_of(inputs, argument, size);
    if (size <= sizeof bits && (uint64_t)argument->offset + size <= place.size)
      memcpy(bytes + place.offset + argument->offset, &bits, size);
  }
  return bytes;
}

static Executable *executable_of(Rig *rig, const PlannedKernel *entry) {
  uint32_t number = number_of_kernel(&rig->server, rig->module, entry);
  return rig->server.kernels.items[number - 1];
}

bool *visited_blocks(Rig *rig, const PlannedKernel *entry) {
  return code_of(rig->arena, executable_of(rig, entry), entry->function)->is_visited;
}

static void start_launch(Rig *rig, SeenLaunch *launch, const MadeUpLaunch *inputs) {
  Executable *executable = executable_of(rig, launch->kernel);
  launch->offsets = &executable->offsets;
  uint32_t room = SIM_SHARED_OF_SM - executable->shared_size;
  uint32_t dynamic = executable->shared_size > SIM_SHARED_OF_SM ? 0 : room;
  uint32_t number =
      record_grid(&rig->server.recorder, (GridOrigin){launch, cluster_size(launch), NULL},
                  rig->module->watchlist.has_narrow_scopes);
  start_grid(&rig->server.machine,
             (Grid){launch, executable, 1, number, make_parameters(rig->arena, executable, inputs),
                    executable->shared_size + dynamic, .dynamic_shared = dynamic});
}

static Ending run_to_end(Machine *machine, uint64_t most_instructions) {
  Observation *run = machine->observation;
  while (machine->grids.count && !machine->has_stopped) {
    if (machine->instructions >= most_instructions)
      return ENDING_TIMEOUT;
    machine->ended.count = 0;
    if (run_grids(machine) != MACHINE_IS_STALLED)
      continue;
    Stall stall = gather_stall(machine->arena, machine);
    EACH (waiters, stall)
      keep_waiters(machine->arena, waiters, &run->stall);
    note_blockage(machine);
    return ENDING_HANG;
  }
  return run->trouble ? ENDING_GIVEN_UP : machine->fault ? ENDING_SIGNAL : ENDING_EXIT;
}

Observation simulate_launch(Rig *rig, const PlannedKernel *entry, const MadeUpLaunch *inputs,
                            uint64_t most_instructions) {
  Arena *arena = rig->arena;
  Machine *machine = &rig->server.machine;
  Recorder *recorder = &rig->server.recorder;
  const Scenario *scenario = &inputs->scenario;
  Observation run = {.is_simulated = true,
                     .reached = NEW_ARRAY(arena, bool, rig->report->findings.count)};
  MadeUpMemory memory = {.scenario = scenario, .filling = inputs->filling, .size = inputs->size};
  Probes probes = recorder->probes;
  machine->observation = &run;
  machine->recorder = NULL;
  reset_device(&rig->server);
  open_recorder(arena, machine->recorder = recorder, &rig->request);
  recorder->probes = probes;
  machine->memory.made_up = &memory;
  machine->instructions = machine->random = 0;
  machine->host_waits = true;
  machine->missing_rank = 0;
  machine->tensor_memory = NULL;
  PUSH(arena, run.launches,
       (SeenLaunch){entry->function->name, "the deep tier", .plan = rig->module->plan,
                    .kernel = entry, .count = 1});
  SeenLaunch *launch = run.launches.items;
  for (unsigned axis = 0; axis < 3; axis++) {
    uint32_t side = launch->record.cluster[axis] =
        inputs->cluster[axis] ? inputs->cluster[axis] : 1;
    launch->record.grid[axis] = (scenario->grid[axis] + side - 1) / side * side;
  }
  memcpy(launch->record.block, scenario->block, sizeof scenario->block);
  launch->record.is_cooperative = scenario->is_cooperative;
  memset(visited_blocks(rig, entry), 0, flow_of_kernel(rig->module->plan, entry)->blocks.count);
  EACH (probe, probes)
    if (*probe)
      (*probe)->events = 0;
  start_launch(rig, launch, inputs);
  run.ending = run_to_end(machine, most_instructions);
  run.instructions = machine->instructions;
  drop_grids(machine);
  close_recorder(recorder, &run);
  free_made_up_memory(&memory);
  free_scratch(machine);
  machine->memory.made_up = NULL;
  machine->observation = &rig->loading;
  return run;
}

const char *describe_inputs(Arena *arena, const MadeUpLaunch *inputs) {
  static const char *const fillings[] = {"rising numbers", "zeroes",         "random bits",
                                         "sizes",          "spaced numbers", "falling numbers"};
  const Scenario *scenario = &inputs->scenario;
  const char *list = "";
  unsigned told = 0;
  EACH (argument, scenario->arguments)
    if (argument->role <= ARGUMENT_IS_MODE && *argument->name && told++ < MOST_ARGUMENTS_TOLD)
      list =
          arena_printf(arena, "%s%s%s = %" PRId64, list, *list ? ", " : "", argument->name,
                       number_for_argument(scenario, argument, inputs->size, inputs->takes_modes));
  return arena_printf(arena, "%s(%s%s) on %s%s",
                      describe_shape(arena, scenario->spelling, scenario->grid, scenario->block),
                      list, told > MOST_ARGUMENTS_TOLD ? ", ..." : "", fillings[inputs->filling],
                      inputs->changes ? inputs->changes : "");
}

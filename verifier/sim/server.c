#include "verifier/sim/server.h"

#include "common/base/process.h"
#include "verifier/judge/hang.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static SeenLaunch *launch_for(Server *server, const TaskRecord *task,
                              const Executable *executable) {
  Arena *arena = server->machine.arena;
  TaskRecord shape = *task;
  shape.serial = shape.earlier_count = shape.follows_all = shape.dynamic_shared =
      shape.predecessor = 0;
  SeenLaunch **launch =
      (SeenLaunch **)map_slot(arena, &server->launch_by_shape, &shape, sizeof shape);
  if (!*launch) {
    *launch = NEW(arena, SeenLaunch);
    **launch = (SeenLaunch){executable->planned->function->name,
                            arena_strndup(arena, task->api, strnlen(task->api, sizeof task->api)),
                            task->record,
                            executable->module->plan,
                            executable->planned,
                            .refusal = task->refusal,
                            .offsets = &executable->offsets};
    PUSH(arena, server->launches, *launch);
  }
  return *launch;
}

// Returns the recorder's number for it.
static uint32_t order_task(Server *server, const TaskRecord *task, const uint32_t *earlier,
                           const SeenLaunch *launch) {
  Recorder *recorder = server->machine.recorder;
  if (!recorder)
    return 0;
  server->launches_remembered += launch != NULL;
  if (!server->machine.grids.count &&
      (task->follows_all || server->launches_remembered > MOST_LAUNCHES_REMEMBERED)) {
    forget_past(recorder->detector);
    server->launches_remembered = 0;
  }
  bool has_narrow_scopes =
      launch && server->kernels.items[task->kernel - 1]->module->watchlist.has_narrow_scopes;
  uint32_t number = record_grid(recorder,
                                (GridOrigin){launch, launch ? cluster_size(launch) : 1,
                                             launch_numbered(&recorder->timeline, task->serial)},
                                has_narrow_scopes);
  for (uint32_t i = 0; i < task->earlier_count; i++) {
    uint32_t other = table_get(&server->grid_by_serial, earlier[i], 0);
    if (other)
      order_grids(recorder->detector, other - 1, number);
  }
  *table_slot(&server->grid_by_serial, task->serial, 0) = number + 1;
  uint32_t predecessor = table_get(&server->grid_by_serial, task->predecessor, 0);
  if (predecessor)
    start_early(recorder->detector, predecessor - 1, number);
  take_signals(recorder->detector, task->transfer.read, number);
  signal_through(recorder->detector, number, task->transfer.written);
  if (task->tells_host)
    signal_through(recorder->detector, number, HOST_MEMORY);
  return number;
}

static void begin_task(Server *server, const TaskRecord *task, const uint32_t *earlier,
                       SeenLaunch *launch, const char *parameters) {
  Machine *machine = &server->machine;
  server->reruns.grid = NULL;
  uint32_t number = order_task(server, task, earlier, launch);
  pass_taint_by_copy(&machine->memory, task->transfer);
  if (!launch)
    return;
  Executable *executable = server->kernels.items[task->kernel - 1];
  size_t size = executable->parameter_size;
  launch->count++;
  start_grid(machine,
             (Grid){launch, executable, task->serial, number,
                    memcpy(arena_alloc(machine->arena, size), parameters, size),
                    executable->shared_size + task->dynamic_shared,
                    .dynamic_shared = task->dynamic_shared, .predecessor = task->predecessor});
  pass_taint_by_launch(&machine->memory, LAST(machine->grids));
}

static bool start_task(Server *server, Message message) {
  const TaskRecord *task = (const TaskRecord *)message.body;
  if (message.size < sizeof *task || task->kernel > server->kernels.count)
    return false;
  const uint32_t *earlier = (const uint32_t *)(task + 1);
  Executable *executable = task->kernel ? server->kernels.items[task->kernel - 1] : NULL;
  uint32_t size = executable && !task->refusal ? executable->parameter_size : 0;
  if (message.size != sizeof *task + task->earlier_count * sizeof *earlier + size)
    return false;
  SeenLaunch *launch = executable ? launch_for(server, task, executable) : NULL;
  if (task->refusal)
    return true;
  begin_task(server, task, earlier, launch, (const char *)(earlier + task->earlier_count));
  return true;
}

// The host hears of a launch's end only once all that it led to have ended.
static void start_children(Server *server) {
  Machine *machine = &server->machine;
  size_t kept = 0;
  EACH (serial, machine->ended) {
    ChildLaunch child;
    if (!take_child(machine, *serial, &child)) {
      machine->ended.items[kept++] = *serial;
      continue;
    }
    TaskRecord task = {*serial,
                       1,
                       number_of_kernel(server, child.module, child.kernel),
                       child.dynamic_shared,
                       .record = child.record,
                       .api = "the device"};
    begin_task(server, &task, serial,
               launch_for(server, &task, server->kernels.items[task.kernel - 1]),
               machine->memory.bytes + (child.parameters - machine->memory.base));
    LAST(machine->grids)->depth = child.depth;
    release(machine, child.parameters);
  }
  machine->ended.count = kept;
}

// No write reaches a thread that keeps its first value, so it needs no more than memory that
// differs.
static bool reads_stale_values(Stall stall) {
  EACH (waiters, stall)
    EACH (sample, waiters->samples)
      if (sample->seen != sample->actual)
        return true;
  return false;
}

static void judge_stall(Server *server) {
  Machine *machine = &server->machine;
  Observation *observation = machine->observation;
  arena_free(&server->stall_arena);
  Standstill standstill = {
      gather_stall(&server->stall_arena, machine),
      .host = {.awaits_gpu = server->activity & HOST_WAITS,
               .free_thread = server->activity & HOST_HAS_FREE_THREAD ? "of the program" : NULL}};
  observation->stall = standstill.stall;
  observation->doubt =
      reads_stale_values(standstill.stall) ? NULL : doubt_about(&server->stall_arena, &standstill);
  Grid *tainted = NULL;
  EACH (grid, machine->grids)
    tainted = (*grid)->launch->is_tainted && (*grid)->blocks.count ? *grid : tainted;
  if (!observation->doubt && tainted) {
    observation->stall.count = 0;
    give_up_launch(server, tainted);
  } else if (!observation->doubt) {
    note_blockage(machine);
    server->has_hung = true;
    say_progress("a kernel hangs");
  }
  restart_survey(machine);
}

static uint64_t run(Server *server, HostActivity activity, Message *answer) {
  Machine *machine = &server->machine;
  if (activity != server->activity || activity & HOST_HAS_ACTED) {
    restart_survey(machine);
    machine->observation->stall.count = 0;
  }
  server->activity = activity;
  machine->host_waits = activity == HOST_WAITS;
  machine->ended.count = 0;
  uint64_t exits = machine->exits, changes = machine->changes;
  begin_or_repeat_launch(server);
  bool is_stalled = run_grids(machine) == MACHINE_IS_STALLED;
  keep_ended_launch(server);
  start_children(server);
  return_registered_memory(machine);
  if (machine->lacking_grid)
    give_up_launch(server, machine->lacking_grid);
  if (is_stalled)
    judge_stall(server);
  else if (exits != machine->exits)
    machine->observation->stall.count = 0;
  if (machine->recorder && has_seen_enough(machine->recorder))
    machine->recorder = NULL;
  answer->body = (const char *)machine->ended.items;
  answer->size = machine->ended.count * sizeof(uint32_t);
  if (machine->fault)
    drop_grids(machine);
  return machine->fault                              ? (uint64_t)machine->fault
         : is_stalled && changes == machine->changes ? RUN_IS_STALLED
                                                     : RUN_GOES_ON;
}

static void greet(const Server *server, Arena *scratch, Message *answer) {
  Greeting *greeting = NEW(scratch, Greeting);
  *greeting =
      (Greeting){server->machine.seed, server->machine.memory.span, .logs = server->request->logs};
  snprintf(greeting->memory, sizeof greeting->memory, "/proc/%d/fd/%d", getpid(),
           server->memory_file);
  *answer = (Message){.body = (const char *)greeting, .size = sizeof *greeting};
}

static bool handle(Server *server, Arena *scratch, Message request, Message *answer) {
  static const MemoryRecord none;
  Machine *machine = &server->machine;
  SimModule *module = request.number && request.number <= server->modules.count
                          ? server->modules.items[request.number - 1]
                          : NULL;
  const MemoryRecord *record = (const MemoryRecord *)request.body;
  const Allocation *found = NULL;
  switch ((SimRequest)request.kind) {
  case SIM_HELLO:
    greet(server, scratch, answer);
    return true;
  case SIM_MAPPED:
    machine->memory.base = request.number;
    return true;
  case SIM_LINK:
    add_module_part(server, request);
    return true;
  case SIM_LINKED_TEXT:
    *answer = take_linked_text(server, scratch);
    return true;
  case SIM_MODULE:
    answer->number = load_module(server, request);
    return true;
  case SIM_KERNEL:
    answer->number = module ? load_kernel(server, scratch, module, request.body, answer) : 0;
    return module;
  case SIM_VARIABLE_ADDRESS:
    if (module && find_address(module, request.body, &answer->number))
      found = find_allocation(&machine->memory, answer->number);
    answer->body = found ? (const char *)&found->record.size : NULL;
    answer->size = found ? sizeof found->record.size : 0;
    return module;
  case SIM_ALLOCATE:
    answer->number =
        request.size == sizeof *record ? allocate(machine, record->size, record->is_on_host) : 0;
    return true;
  case SIM_REGISTER:
    if (request.size == sizeof *record)
      register_memory(machine, *record);
    return true;
  case SIM_UNREGISTER:
    unregister_memory(&machine->memory, request.number);
    return true;
  case SIM_PRINTED:
    *answer = (Message){.body = machine->printed.items, .size = machine->printed.count};
    machine->printed.count = 0;
    return true;
  case SIM_SKIPPED:
    taint_all(&machine->memory);
    if (!machine->observation->trouble)
      machine->observation->trouble =
          arena_printf(machine->arena, "the simulator lacks the function %s", request.body);
    return true;
  case SIM_FREE:
    answer->number = release(machine, request.number);
    return true;
  case SIM_FIND:
    found = find_allocation(&machine->memory, request.number);
    *answer = (Message){.number = machine->memory.in_use,
                        .body = (const char *)(found ? &found->record : &none),
                        .size = sizeof none};
    return true;
  case SIM_START:
    return start_task(server, request);
  case SIM_RUN:
    answer->number = run(server, (HostActivity)request.number, answer);
    answer->number |= machine->printed.count ? RUN_HAS_PRINTED : 0;
    return true;
  case SIM_RESET:
    reset_device(server);
    return true;
  case SIM_STACK:
    if (machine->recorder)
      add_stack(&machine->recorder->timeline, request.body);
    return true;
  case SIM_STEP:
    if (machine->recorder && request.size == sizeof(HostStep))
      add_step(&machine->recorder->timeline, (const HostStep *)request.body);
    return true;
  case SIM_UNMODELLED:
    machine->observation->unmodelled =
        arena_printf(machine->arena, "the simulator does not model %s", request.body);
    return true;
  case SIM_LACK:
    stop_for_lack(machine, request.body);
    return true;
  default:
    return false;
  }
}

bool answer_request(Server *server, Arena *scratch, Message request, Message *answer) {
  bool is_well_formed = handle(server, scratch, request, answer);
  server->has_given_up = server->machine.has_stopped && !server->machine.fault;
  return is_well_formed;
}

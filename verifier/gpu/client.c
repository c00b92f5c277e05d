#include "verifier/gpu/client.h"

#include "verifier/build/fatbin.h"
#include "verifier/gpu/rewrite/logger.h"
#include "verifier/gpu/rewrite/logging.h"
#include "verifier/gpu/rewrite/probes.h"
#include "verifier/watch/symptoms.h"

#include <sys/mman.h>
#include <unistd.h>

bool open_client(Client *client) {
  client->board_file = memfd_create("cudalint-board", MFD_CLOEXEC);
  if (client->board_file < 0 || ftruncate(client->board_file, sizeof(Board)))
    return false;
  client->board =
      mmap(NULL, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED, client->board_file, 0);
  if (client->board != MAP_FAILED && client->request->logs)
    open_log(client->arena, &client->reader, client->request, &client->board->log);
  return client->board != MAP_FAILED;
}

void close_client(Client *client) {
  munmap(client->board, sizeof(Board));
  close(client->board_file);
  close(client->socket);
}

static void pass_over(Client *client, const PtxModule *ptx) {
  EACH (function, ptx->functions)
    if (function->is_kernel)
      *map_slot(client->arena, &client->passed_over, function->name, strlen(function->name)) =
          client;
}

// Most modules of a large program are of no concern, so they are first read in passing.
static WatchPlan *plan_image(Client *client, Message image) {
  const RunRequest *request = client->request;
  Arena scratch = {0};
  const char *text = NULL;
  PtxModule ptx;
  WatchPlan *plan = NULL;
  const char *problem = extract_ptx(&scratch, image.body, image.size, client->capability, &text);
  if (text)
    problem = ptx_parse_module(&scratch, text, strlen(text), &ptx);
  if (problem)
    client->unread_ptx = arena_strdup(client->arena, problem);
  else if (text && is_of_concern(&ptx, request->report, request->watch_all))
    plan_module(client->arena,
                with_kernels_skipped(client->arena, arena_strdup(client->arena, text),
                                     request->skipped_kernels),
                request->report, &plan);
  else if (text && request->watch_all)
    pass_over(client, &ptx);
  arena_free(&scratch);
  return plan;
}

static bool answer_image(Client *client, Message image) {
  client->board_address = image.number;
  WatchPlan *plan = client->request->patience > 0 ? NULL : plan_image(client, image);
  if (!plan)
    return send_text(client->socket, MESSAGE_KEEP, 0, "");
  PUSH(client->arena, client->modules, (Module){.plan = plan});
  if (client->request->logs)
    LAST(client->modules).watchlist = choose_probes(client->arena, plan, client->request->watch_all,
                                                    &client->reader.recorder.probes);
  VEC(char) names = {0};
  EACH (kernel, plan->kernels)
    for (size_t i = 0; kernel->has_probes && i <= strlen(kernel->function->name); i++)
      PUSH(client->arena, names, kernel->function->name[i]);
  if (client->waits.count + plan->waits.count > MAX_WAITS) {
    LAST(client->modules).obstacle = arena_printf(
        client->arena, "the program has more than %d loops that can wait, too many to watch",
        MAX_WAITS);
    names.count = 0;
  }
  if (client->request->logs && plan->ptx.target < FIRST_TARGET_WITH_LOG) {
    LAST(client->modules).obstacle =
        "races are watched only in PTX for sm_70 or later; build it with -arch=sm_70 or higher";
    names.count = 0;
  }
  MessageKind answer = names.count ? MESSAGE_KERNELS : MESSAGE_KEEP;
  return send_message(client->socket, (Message){answer, 0, names.items, names.count});
}

static bool holds_scheduling_finding(const WatchPlan *plan) {
  EACH (wait, plan->waits)
    EACH (finding, (*wait)->findings)
      if (symptom_of(*finding) == SYMPTOM_SCHEDULE)
        return true;
  return false;
}

static Schedule schedule_of(const Client *client, const Module *module) {
  return holds_scheduling_finding(module->plan) ? client->request->schedule : SCHEDULE_NATIVE;
}

static bool answer_registers(Client *client, Message registers) {
  Module *module = &LAST(client->modules);
  const int *count = (const int *)registers.body, *end = count + registers.size / sizeof(int);
  EACH (kernel, module->plan->kernels)
    if (kernel->has_probes && count < end)
      kernel->registers = (unsigned)*count++;
  EACH (wait, module->plan->waits) {
    (*wait)->slot = client->waits.count;
    PUSH(client->arena, client->waits, *wait);
  }
  module->number = (unsigned)client->modules.count;
  Placement placement = {client->board_address + offsetof(Board, signals), module->number,
                         schedule_of(client, module)};
  Arena scratch = {0};
  LogPlacement log = {client->board_address + offsetof(Board, log), module->number,
                      client->request->delays};
  bool sent = send_text(client->socket, MESSAGE_PTX, 0,
                        client->request->logs ? add_logging(&scratch, &module->watchlist, log)
                                              : add_probes(&scratch, module->plan, placement));
  arena_free(&scratch);
  return sent;
}

static void note_load(Client *client, Message outcome) {
  Module *module = &LAST(client->modules);
  if (outcome.number)
    module->obstacle =
        arena_printf(client->arena, "the driver could not build the module %s (%.*s)",
                     schedule_of(client, module) == SCHEDULE_LOCKSTEP ? "for sm_60" : "with probes",
                     (int)strcspn(outcome.body, "\n"), outcome.body);
}

static const char *why_unread(const Client *client, const char *symbol) {
  if (map_get(&client->passed_over, symbol, strlen(symbol)))
    return "the kernel is in none of the files given, and its module has no line information; "
           "name its source, or build it with -lineinfo";
  if (client->loads_linked_code)
    return "the kernel is linked device code, which leaves no PTX to add probes to; build it "
           "without -rdc=true or -dc";
  if (client->unread_ptx)
    return arena_printf(client->arena, "a module could not be read (%s)", client->unread_ptx);
  return arena_printf(
      client->arena,
      "the kernel's module holds no PTX of the code that this GPU runs; build it with -gencode "
      "arch=compute_%u,code=compute_%u (for a PyTorch extension, set "
      "TORCH_CUDA_ARCH_LIST=%u.%u+PTX)",
      client->capability, client->capability, client->capability / 10, client->capability % 10);
}

// Kernels of several modules can share a name, so the module's number decides where there is one.
static void find_plan(const Client *client, SeenLaunch *launch) {
  launch->obstacle = why_unread(client, launch->symbol);
  EACH (module, client->modules) {
    if (launch->record.module && module->number != launch->record.module)
      continue;
    EACH (kernel, module->plan->kernels) {
      if (strcmp(kernel->function->name, launch->symbol) != 0)
        continue;
      launch->plan = module->plan;
      launch->kernel = kernel;
      launch->obstacle = kernel->has_probes ? module->obstacle : NULL;
      if (kernel->has_probes && !launch->record.module && !launch->obstacle)
        launch->obstacle = "the module swap did not take: the driver ran the kernel as built";
    }
  }
}

static Work *work_with_id(Client *client, uint64_t id) {
  while (client->works.count <= id)
    PUSH(client->arena, client->works, NULL);
  if (!client->works.items[id])
    client->works.items[id] = NEW(client->arena, Work);
  return client->works.items[id];
}

static void note_kernel(Client *client, Message message) {
  Work *work = work_with_id(client, message.number);
  SeenLaunch launch = {.symbol = arena_strdup(client->arena, message.body + sizeof(KernelRecord)),
                       .api = work->record.api};
  memcpy(&launch.record, message.body, sizeof launch.record);
  find_plan(client, &launch);
  PUSH(client->arena, work->launches, launch);
}

static void note_work(Client *client, Message message) {
  Work *work = work_with_id(client, message.number);
  memcpy(&work->record, message.body, sizeof work->record);
  work->record.api[sizeof work->record.api - 1] = '\0';
  work->is_described = true;
  EACH (launch, work->launches)
    launch->may_signal_unseen = work->record.has_transfers || work->record.has_hidden_order;
}

static void note_order_of(Client *client, Message message) {
  const OrderRecord *record = (const OrderRecord *)message.body;
  note_order(&client->reader.grids, record, work_with_id(client, record->work));
}

static bool is_well_formed(const Client *client, Message message) {
  switch (message.kind) {
  case MESSAGE_REGISTERS:
  case MESSAGE_LOADED:
    return client->modules.count;
  case MESSAGE_KERNEL:
    return message.number < MAX_WORKS && message.size >= sizeof(KernelRecord);
  case MESSAGE_WORK:
    return message.number < MAX_WORKS && message.size == sizeof(WorkRecord);
  case MESSAGE_LOG:
  case MESSAGE_STACK:
    return client->request->logs;
  case MESSAGE_STEP:
    return client->request->logs && message.size == sizeof(HostStep);
  case MESSAGE_ORDER:
    return client->request->logs && message.size == sizeof(OrderRecord) &&
           ((const OrderRecord *)message.body)->work < MAX_WORKS;
  case MESSAGE_MEMORY:
    return client->request->logs && message.size == sizeof(MemoryRecord);
  case MESSAGE_TRANSFER:
    return client->request->logs && message.size == sizeof(TransferRecord);
  default:
    return true;
  }
}

static bool handle(Client *client, Message message) {
  switch (message.kind) {
  case MESSAGE_HELLO:
    return send_text(client->socket, MESSAGE_BOARD, client->request->logs,
                     arena_printf(client->arena, "/proc/%d/fd/%d", getpid(), client->board_file));
  case MESSAGE_IMAGE:
    return answer_image(client, message);
  case MESSAGE_REGISTERS:
    return answer_registers(client, message);
  case MESSAGE_TROUBLE:
    if (!client->trouble)
      client->trouble = arena_strdup(client->arena, message.body);
    return true;
  case MESSAGE_UNMODELLED:
    client->unmodelled =
        arena_printf(client->arena, "the verifier does not model %s", message.body);
    client->reader.recorder.lacks_order |= message.number != 0;
    return true;
  case MESSAGE_TRANSFER:
    client->reader.transfers++;
    note_transfer(&client->reader.grids.transfers, *(const TransferRecord *)message.body,
                  (uint32_t)client->reader.grids.submissions.count);
    return true;
  case MESSAGE_LOADED:
    note_load(client, message);
    return true;
  case MESSAGE_LINKED:
    client->loads_linked_code = true;
    return true;
  case MESSAGE_KERNEL:
    note_kernel(client, message);
    return true;
  case MESSAGE_WORK:
    note_work(client, message);
    return true;
  case MESSAGE_LOG:
    restart_log(&client->reader);
    return send_text(client->socket, MESSAGE_PTX, 0,
                     marker_module(client->arena, message.number + offsetof(Board, log)));
  case MESSAGE_ORDER:
    note_order_of(client, message);
    return true;
  case MESSAGE_STACK:
    add_stack(&client->reader.recorder.timeline, message.body);
    return true;
  case MESSAGE_STEP:
    add_step(&client->reader.recorder.timeline, (const HostStep *)message.body);
    return true;
  case MESSAGE_MEMORY:
    record_memory(&client->reader.recorder, *(const MemoryRecord *)message.body);
    return true;
  default:
    return false;
  }
}

bool serve_client(Client *client) {
  Arena scratch = {0};
  Message message;
  bool goes_on = receive_message(&scratch, client->socket, &message) &&
                 is_well_formed(client, message) && handle(client, message);
  arena_free(&scratch);
  return goes_on;
}

Works running_works(Arena *arena, const Client *client) {
  static const Work unknown = {0};
  Works running = {0};
  for (size_t stream = 0; stream < MAX_STREAMS; stream++) {
    uint32_t id = (uint32_t)client->board->signals.streams[stream];
    const Work *work = id < client->works.count ? client->works.items[id] : NULL;
    if (id)
      PUSH(arena, running, work ? work : &unknown);
  }
  return running;
}

static void record_work(const Client *client, size_t id, Works running, Observation *observation) {
  const Work *work = client->works.items[id];
  const WorkTally *tally = &client->board->works[id];
  EACH (described, work->launches) {
    SeenLaunch launch = *described;
    launch.count = tally->launches;
    launch.refusal = tally->refusal;
    launch.fault = tally->fault;
    EACH (other, running)
      launch.is_unfinished |= *other == work;
    if (launch.count || launch.refusal)
      PUSH(client->arena, observation->launches, launch);
  }
}

void record_client(Client *client, Observation *observation) {
  if (client->request->logs)
    close_log(&client->reader, observation);
  Works running = running_works(client->arena, client);
  for (size_t id = 0; id < client->works.count; id++)
    if (client->works.items[id])
      record_work(client, id, running, observation);
  for (size_t i = 0; i < client->request->report->findings.count && i < MAX_FINDINGS; i++)
    observation->reached[i] |= client->board->signals.reached[i] != 0;
  if (client->unmodelled)
    observation->unmodelled = client->unmodelled;
  if (client->trouble)
    observation->trouble = client->trouble;
  else if (client->board->works[UNKNOWN_WORK].launches)
    observation->trouble = "the program made more kinds of launch than can be told apart";
}

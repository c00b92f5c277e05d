// Reads a module's PTX, and gives its variables their memory.
#include "verifier/build/fatbin.h"
#include "verifier/sim/server.h"

// Where parts were linked, a declaration of open length may come before the definition.
static bool is_defined_elsewhere(const SimModule *module, const PtxSymbol *variable) {
  for (size_t i = 0; !variable->length && i < module->plan->ptx.variables.count; i++) {
    const PtxSymbol *other = module->plan->ptx.variables.items[i];
    if (other->length && !strcmp(other->name, variable->name))
      return true;
  }
  return false;
}

static void place_variables(Server *server, SimModule *module) {
  Machine *machine = &server->machine;
  for (unsigned pass = 0; pass < 2; pass++) {
    EACH (each, module->plan->ptx.variables) {
      const PtxSymbol *variable = *each;
      if ((variable->space != PTX_SPACE_GLOBAL && variable->space != PTX_SPACE_CONST) ||
          is_defined_elsewhere(module, variable))
        continue;
      uint64_t **address = (uint64_t **)map_slot(machine->arena, &module->variables, variable->name,
                                                 strlen(variable->name));
      if (!*address) {
        *address = NEW(machine->arena, uint64_t);
        **address = allocate(machine, size_of_variable(variable), variable->is_managed);
        if (**address)
          LAST(machine->memory.allocations).is_variable = true;
      }
      if (!pass)
        continue;
      const char *problem =
          **address
              ? initialize_variable(module, variable,
                                    machine->memory.bytes + (**address - machine->memory.base))
              : "there is no room for it";
      if (problem)
        stop_for_lack(machine, arena_printf(machine->arena, "the variable '%s': %s", variable->name,
                                            problem));
    }
  }
}

static const char *ptx_in(Server *server, Message image) {
  Machine *machine = &server->machine;
  const char *text = NULL,
             *problem = extract_ptx(machine->arena, image.body, image.size, ANY_CAPABILITY, &text);
  if (problem)
    stop_for_lack(machine, arena_printf(machine->arena, "a form in this module (%s)", problem));
  return problem ? NULL : text;
}

// The device runtime is linked into every such program. The simulator has its own.
void add_module_part(Server *server, Message image) {
  const char *text = ptx_in(server, image);
  if (text && !strstr(text, "__cuda_syscall_cnpv2"))
    PUSH(server->machine.arena, server->parts, text);
}

Message take_linked_text(Server *server, Arena *scratch) {
  const char *text = link_ptx(scratch, server->parts);
  server->parts.count = 0;
  return (Message){.body = text, .size = text ? strlen(text) : 0};
}

uint64_t load_module(Server *server, Message image) {
  Machine *machine = &server->machine;
  const char *text = server->parts.count ? link_ptx(machine->arena, server->parts)
                     : image.size        ? ptx_in(server, image)
                                         : NULL;
  server->parts.count = 0;
  if (text)
    return load_ptx(server, server->filter ? server->filter(machine, text) : text);
  stop_for_lack(machine, "machine code, and a module of the program holds no PTX; build it with "
                         "-arch=sm_90, or with CMake's -DCMAKE_CUDA_ARCHITECTURES=90");
  return 0;
}

uint64_t load_ptx(Server *server, const char *text) {
  Machine *machine = &server->machine;
  Arena *arena = machine->arena;
  const RunRequest *request = server->request;
  SimModule *module = NEW(arena, SimModule);
  const char *problem =
      plan_module(arena, with_kernels_skipped(arena, text, request->skipped_kernels),
                  request->report, &module->plan);
  if (problem) {
    stop_for_lack(machine, arena_printf(arena, "a form in this module (%s)", problem));
    return 0;
  }
  module->plan->suspects_barriers = request->suspects_barriers;
  module->plan->is_simulated = true;
  module->plan->knows_boxes = !server->makes_inputs_up;
  if (request->logs)
    module->watchlist =
        choose_probes(arena, module->plan, request->watch_all, &server->recorder.probes);
  place_variables(server, module);
  PUSH(arena, server->modules, module);
  return server->modules.count;
}

void reset_device(Server *server) {
  Machine *machine = &server->machine;
  Memory *memory = &machine->memory;
  for (size_t i = memory->allocations.count; i--;) {
    const Allocation *allocation = &memory->allocations.items[i];
    if (allocation->is_variable)
      memset(memory->bytes + (allocation->record.address - memory->base), 0,
             allocation->record.size);
    else
      release(machine, allocation->record.address);
  }
  memory->registered.count = 0;
  machine->fault = 0;
  machine->has_stopped = false;
  EACH (module, server->modules)
    place_variables(server, *module);
  if (machine->recorder)
    forget_past(machine->recorder->detector);
}

uint32_t number_of_kernel(Server *server, SimModule *module, const PlannedKernel *kernel) {
  for (size_t i = 0; i < server->kernels.count; i++)
    if (server->kernels.items[i]->planned == kernel)
      return (uint32_t)i + 1;
  PUSH(server->machine.arena, server->kernels,
       lay_out_kernel(server->machine.arena, module, kernel));
  return (uint32_t)server->kernels.count;
}

uint64_t load_kernel(Server *server, Arena *scratch, SimModule *module, const char *name,
                     Message *answer) {
  EACH (kernel, module->plan->kernels) {
    if (strcmp(kernel->function->name, name) != 0)
      continue;
    uint32_t number = number_of_kernel(server, module, kernel);
    const Executable *executable = server->kernels.items[number - 1];
    size_t count = executable->parameters.count;
    answer->size = sizeof(KernelFacts) + count * sizeof(ParameterPlace);
    KernelFacts *facts = arena_alloc(scratch, answer->size);
    *facts = (KernelFacts){module->plan->ptx.target,
                           executable->shared_size - SIM_RESERVED_SHARED,
                           kernel->function->most_threads ? kernel->function->most_threads
                                                          : SIM_LARGEST_BLOCK,
                           executable->parameter_size,
                           (uint32_t)count,
                           kernel->function->needs_most_threads,
                           .needs_cluster = kernel->function->needs_cluster};
    memcpy(facts->cluster, kernel->function->cluster, sizeof facts->cluster);
    for (size_t i = 0; i < count; i++)
      facts->parameters[i] = (ParameterPlace){executable->parameters.items[i].offset,
                                              executable->parameters.items[i].size};
    answer->body = (const char *)facts;
    return number;
  }
  return 0;
}

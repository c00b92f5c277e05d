// The device functions that the driver provides: printf, assert, malloc, free and launches.
#include "verifier/sim/machine/machine.h"

#include <string.h>

uint64_t argument_of(const Step *step, unsigned lane, size_t index) {
  uint64_t value = 0;
  PassedList arguments = step->op->arguments;
  if (index < arguments.count && size_passed(arguments.items[index]) <= sizeof value)
    memcpy(&value, place_of(step->warp, step->frame, arguments.items[index], lane),
           size_passed(arguments.items[index]));
  return value;
}

static const char *string_at(Arena *arena, const Step *step, unsigned lane, uint64_t address) {
  if (!address)
    return "(null)";
  VEC(char) text = {0};
  for (const char *byte; (byte = bytes_at(step, lane, address + text.count, 1)) && *byte;)
    PUSH(arena, text, *byte);
  PUSH(arena, text, '\0');
  return text.items;
}

typedef struct {
  Arena arena;
  const Step *step;
  unsigned lane;
  uint64_t next; // The address of the next argument. Each is aligned to its size.
  uint64_t count;
} Printer;

static uint64_t take_argument(Printer *printer, unsigned size) {
  uint64_t value = 0, address = (printer->next + size - 1) / size * size;
  const char *bytes = bytes_at(printer->step, printer->lane, address, size);
  if (bytes)
    memcpy(&value, bytes, size);
  printer->next = address + size;
  printer->count++;
  return value;
}

// Like a GPU's buffer, this one drops what does not fit.
static void emit(Printer *printer, const char *format, ...) {
  enum { MOST_PRINTED = 8 << 20 };
  Machine *machine = printer->step->machine;
  va_list arguments;
  va_start(arguments, format);
  const char *text = arena_vprintf(&printer->arena, format, arguments);
  va_end(arguments);
  for (; *text && machine->printed.count < MOST_PRINTED; text++)
    PUSH(&machine->scratch, machine->printed, *text);
}

// The C library gets only conversions that were put together here.
static const char *print_conversion(Printer *printer, const char *at) {
  Arena *arena = &printer->arena;
  const char *form = "%";
  for (; *at && strchr("#0- +123456789.*", *at); at++)
    form = *at == '*' ? arena_printf(arena, "%s%d", form, (int)take_argument(printer, 4))
                      : arena_printf(arena, "%s%c", form, *at);
  size_t modifiers = strspn(at, "hljzt");
  SimType type = {TYPE_UNSIGNED, !modifiers ? 32 : *at != 'h' ? 64 : modifiers > 1 ? 8 : 16, false};
  at += modifiers;
  if (!*at)
    return at;
  type.kind = strchr("di", *at) ? TYPE_SIGNED : type.kind;
  if (strchr("diouxX", *at))
    emit(printer, arena_printf(arena, "%sll%c", form, *at),
         (unsigned long long)extended(take_argument(printer, type.bits == 64 ? 8 : 4), type));
  else if (strchr("aAeEfFgG", *at))
    emit(printer, arena_printf(arena, "%s%c", form, *at),
         float_value(&(SimOp){0}, (SimType){TYPE_FLOAT, 64, false}, take_argument(printer, 8)));
  else if (*at == 'c')
    emit(printer, arena_printf(arena, "%sc", form), (int)take_argument(printer, 4));
  else if (*at == 's')
    emit(printer, arena_printf(arena, "%ss", form),
         string_at(arena, printer->step, printer->lane, take_argument(printer, 8)));
  else if (*at == 'p')
    emit(printer, "%#llx", (unsigned long long)take_argument(printer, 8));
  else
    emit(printer, "%c", *at);
  return at + 1;
}

// It returns how many arguments it took.
static uint64_t print(const Step *step, unsigned lane) {
  Printer printer = {.step = step, .lane = lane, .next = argument_of(step, lane, 1)};
  for (const char *at = string_at(&printer.arena, step, lane, argument_of(step, lane, 0)); *at;) {
    size_t plain = strcspn(at, "%");
    emit(&printer, "%.*s", (int)plain, at);
    at = at[plain] ? print_conversion(&printer, at + plain + 1) : at + plain;
  }
  arena_free(&printer.arena);
  return printer.count;
}

static uint64_t fail_assertion(const Step *step, unsigned lane) {
  Arena *arena = step->machine->arena;
  if (!step->machine->has_stopped)
    stop_with_fault(step, lane, STATUS_ASSERT,
                    arena_printf(arena, "fails the assertion `%s`",
                                 string_at(arena, step, lane, argument_of(step, lane, 0))));
  return 0;
}

static uint64_t take_memory(const Step *step, unsigned lane) {
  return allocate(step->machine, argument_of(step, lane, 0), false);
}

static uint64_t give_memory_back(const Step *step, unsigned lane) {
  release(step->machine, argument_of(step, lane, 0));
  return 0;
}

// Children run one by one, so their streams and events need no state, and no call fails.
static uint64_t succeed(const Step *step, unsigned lane) {
  (void)step, (void)lane;
  return 0;
}

static uint64_t give_pointer(const Step *step, unsigned lane, uint64_t pointer) {
  char *place = bytes_at(step, lane, argument_of(step, lane, 0), sizeof pointer);
  if (place)
    memcpy(place, &pointer, sizeof pointer);
  return 0;
}

static uint64_t make_handle(const Step *step, unsigned lane) {
  return give_pointer(step, lane, 0);
}

static uint64_t take_memory_with_status(const Step *step, unsigned lane) {
  uint64_t pointer = allocate(step->machine, argument_of(step, lane, 1), false);
  if (!pointer)
    stop_for_lack(step->machine, "the errors of cudaMalloc on the device");
  return give_pointer(step, lane, pointer);
}

typedef uint64_t LibraryFunction(const Step *step, unsigned lane);

static LibraryFunction *function_named(const char *name) {
  static const struct {
    const char *name;
    LibraryFunction *function;
  } functions[] = {{"vprintf", print},
                   {"__assertfail", fail_assertion},
                   {"malloc", take_memory},
                   {"free", give_memory_back},
                   {"__cudaCDP2Malloc", take_memory_with_status},
                   {"__cudaCDP2Free", give_memory_back},
                   {"__cudaCDP2GetParameterBufferV2", prepare_child},
                   {"__cudaCDP2LaunchDeviceV2", launch_child},
                   {"__cudaCDP2LaunchDeviceV2_ptsz", launch_child},
                   {"__cudaCDP2StreamCreateWithFlags", make_handle},
                   {"__cudaCDP2EventCreateWithFlags", make_handle},
                   {"__cudaCDP2StreamDestroy", succeed},
                   {"__cudaCDP2EventDestroy", succeed},
                   {"__cudaCDP2EventRecord", succeed},
                   {"__cudaCDP2StreamWaitEvent", succeed},
                   {"__cudaCDP2GetLastError", succeed},
                   {"__cudaCDP2PeekAtLastError", succeed}};
  for (size_t i = 0; i < COUNT_OF(functions); i++)
    if (!strcmp(functions[i].name, name))
      return functions[i].function;
  return NULL;
}

bool run_library_call(const Step *step, const char *name) {
  LibraryFunction *function = function_named(name);
  EACH_LANE (lane, function ? step->lanes : 0) {
    uint64_t result = function(step, lane);
    EACH (passed, step->op->results)
      if (size_passed(*passed) <= sizeof result)
        memcpy(place_of(step->warp, step->frame, *passed, lane), &result, size_passed(*passed));
  }
  return function;
}

#include "verifier/host/teller.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <inttypes.h>
#include <link.h>
#include <stdlib.h>

static Arena arena;
static Map stacks;

static const char *path_of(const struct link_map *module) {
  static const char *program;
  program = program ? program : realpath("/proc/self/exe", NULL);
  return *module->l_name || !program ? module->l_name : program;
}

static uint32_t number_of(const RawStack *stack) {
  uint32_t **number = (uint32_t **)map_slot(&arena, &stacks, (const void *)stack->frames,
                                            (size_t)stack->count * sizeof(void *));
  if (*number)
    return **number;
  *number = NEW(&arena, uint32_t);
  **number = (uint32_t)stacks.count;
  Arena scratch = {0};
  const char *text = "";
  for (int i = 0; i < stack->count; i++) {
    Dl_info info;
    struct link_map *module = NULL;
    // A frame holds the address after its call.
    if (dladdr1(stack->frames[i], &info, (void **)&module, RTLD_DL_LINKMAP))
      text = arena_printf(&scratch, "%s%" PRIxPTR " %s\n", text,
                          (uintptr_t)stack->frames[i] - module->l_addr - 1, path_of(module));
  }
  send_stack(text);
  arena_free(&scratch);
  return **number;
}

uint32_t name_stack(void) {
  RawStack stack;
  stack.count = backtrace(stack.frames, MOST_FRAMES);
  return number_of(&stack);
}

void tell_touches(void) {
  static HostTouches touches;
  if (!cudalint_take_touches)
    return;
  cudalint_take_touches(&touches);
  EACH (touch, touches) {
    HostStep step = {.deed = DEED_HOST_ACCESS, .stack = number_of(&touch->stack)};
    *(touch->writes ? &step.written : &step.read) = one_row(touch->range);
    send_step(&step);
  }
  if (touches.has_polled)
    send_step(&(HostStep){.order.kind = HOST_AWAITS_ALL});
}

void tell_step(HostStep step) {
  tell_touches();
  send_step(&step);
}

void watch_host_memory(MemoryRange range) {
  if (cudalint_watch_memory)
    cudalint_watch_memory(range);
}

bool watch_this_thread(bool is_watched) {
  return cudalint_watch_thread && cudalint_watch_thread(is_watched);
}

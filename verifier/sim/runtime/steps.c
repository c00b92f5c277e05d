// Tells the runner's timeline what the host enqueues and waits for.
#include "verifier/sim/runtime/runtime.h"

#include <string.h>

bool is_logging;

void send_stack(const char *text) {
  ask(SIM_STACK, 0, text, strlen(text));
}

void send_step(const HostStep *step) {
  ask(SIM_STEP, 0, step, sizeof *step);
}

uint32_t current_stack(void) {
  return is_logging ? name_stack() : 0;
}

void tell(HostStep step) {
  if (!is_logging)
    return;
  watch_this_thread(true);
  tell_step(step);
}

void tell_order(OrderRecord order) {
  tell((HostStep){.order = order});
}

// A host function may pass on to the host all that its stream has done.
void tell_task(const Task *task, OrderRecord order) {
  HostStep step = task->step;
  step.order = order;
  tell(step);
  order.kind = HOST_AWAITS_STREAM;
  order.event = 0;
  if (task->kind == TASK_CALL && step.deed != DEED_FREE)
    tell_order(order);
}

// Each node of a graph is a stream of its own, and an event of the same name.
void tell_node(const Task *task, const void *node) {
  OrderRecord order = {STREAM_AWAITS_EVENT, STREAM_NON_BLOCKING, .stream = (uintptr_t)node};
  EACH (earlier, task->after) {
    order.event = (uintptr_t)(*earlier)->event;
    tell_order(order);
  }
  order.kind = STREAM_GETS_WORK;
  order.event = (uintptr_t)node;
  order.serial = make_room_for_task();
  tell_task(task, order);
}

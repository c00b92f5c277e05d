// Inside the user's program, tells the runner each step of the host. Both back ends hold a copy,
// and call it under their own lock.
#ifndef CUDALINT_HOST_TELLER_H
#define CUDALINT_HOST_TELLER_H

#include "verifier/host/touches.h"
#include "verifier/watch/protocol.h"

// The back end defines these two.
void send_stack(const char *text);
void send_step(const HostStep *step);

// The number of the calling thread's stack.
uint32_t name_stack(void);
void tell_step(HostStep step);
// What the host has touched since the last step.
void tell_touches(void);
void watch_host_memory(MemoryRange range);
// Returns the former setting.
bool watch_this_thread(bool is_watched);

#endif

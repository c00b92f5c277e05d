// The socket on which the program's processes find the runner.
#ifndef CUDALINT_WATCH_LISTENER_H
#define CUDALINT_WATCH_LISTENER_H

#include "common/base/arena.h"

#include <sys/types.h>

// Returns the setting of SOCKET_VARIABLE that names it; or NULL, with errno set.
const char *open_listener(Arena *arena, int *listener);
// The new connection, or -1.
int accept_process(int listener, pid_t *process);

#endif

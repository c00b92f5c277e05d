// Answers the stand-in runtime of one program.
#ifndef CUDALINT_SIM_SERVER_H
#define CUDALINT_SIM_SERVER_H

#include "verifier/sim/machine/machine.h"
#include "verifier/sim/simulate.h"

typedef struct Rerun Rerun;

typedef struct {
  Map known; // By shape and arguments.
  uint64_t bytes_kept;
  const Grid *grid;            // That has run alone so far; or NULL.
  uint64_t instructions, time; // Of the machine, when that began.
} Reruns;

typedef struct {
  Machine machine;
  Recorder recorder;
  const RunRequest *request;
  ModuleFilter *filter;
  VEC(SimModule *) modules;
  VEC(Executable *) kernels;
  VEC(SeenLaunch *) launches;
  Map launch_by_shape;
  Table grid_by_serial; // One more than the recorder's number.
  unsigned launches_remembered;
  HostActivity activity;
  Reruns reruns;
  Arena stall_arena; // For the latest stall that the host may yet end.
  bool makes_inputs_up;
  int memory_file;
  Strings parts; // The PTX of the module that is being linked.
  bool has_hung, has_given_up;
} Server;

// Fills in the answer's number and body, which may lie in `scratch`. False for a malformed request.
bool answer_request(Server *server, Arena *scratch, Message request, Message *answer);

// modules.c. Each stops the machine if it cannot do its job.
void add_module_part(Server *server, Message image);
Message take_linked_text(Server *server, Arena *scratch);
uint64_t load_module(Server *server, Message image);
uint64_t load_ptx(Server *server, const char *text);
void reset_device(Server *server);
// In `kernels`, from 1.
uint32_t number_of_kernel(Server *server, SimModule *module, const PlannedKernel *kernel);
uint64_t load_kernel(Server *server, Arena *scratch, SimModule *module, const char *name,
                     Message *answer);

// linking.c. One module's PTX from those of relocatable parts.
const char *link_ptx(Arena *arena, Strings parts);

// reruns.c. Before and after each share of work.
void begin_or_repeat_launch(Server *server);
void keep_ended_launch(Server *server);

// taints.c
// Ends the launch that has met a lack, and lets the rest go on.
void give_up_launch(Server *server, Grid *grid);
void taint_all(Memory *memory);
void pass_taint_by_copy(Memory *memory, TransferRecord copy);
void pass_taint_by_launch(Memory *memory, const Grid *grid);

#endif

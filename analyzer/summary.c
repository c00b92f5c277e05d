#include "analyzer/summary.h"

json_t *launch_to_json(const Launch *launch) {
  const LaunchShape *shape = &launch->shape;
  json_t *arguments = json_array(), *callers = json_array(), *sizes = json_array();
  EACH (known, shape->arguments)
    json_array_append_new(arguments,
                          json_pack("[i o I b]", known->parameter, strings_to_json(known->path),
                                    (json_int_t)known->number, known->is_alias));
  EACH (caller, launch->callers)
    json_array_append_new(callers, span_to_json(*caller));
  for (unsigned axis = 0; axis < AXES; axis++)
    json_array_append_new(sizes, json_pack("[i i]", shape->grid[axis], shape->block[axis]));
  return json_pack("{so so so so so si sb sb sb sb sb}", "kernel", json_text(launch->link_name),
                   "at", span_to_json(launch->at), "callers", callers, "sizes", sizes, "arguments",
                   arguments, "cooperation", launch->cooperation, "on_device", launch->is_on_device,
                   "may_repeat", launch->may_repeat, "may_start_early", launch->may_start_early,
                   "sized_by_problem", launch->is_sized_by_problem, "bounded_by_device",
                   launch->is_bounded_by_device);
}

json_t *summary_to_json(const FileSummary *summary) {
  json_t *candidates = json_array(), *launches = json_array();
  EACH (candidate, summary->candidates)
    json_array_append_new(candidates,
                          json_pack("{so so*}", "finding", finding_to_json(&candidate->finding),
                                    "lone_root", json_text(candidate->lone_root)));
  EACH (launch, summary->open_launches)
    json_array_append_new(launches, launch_to_json(launch));
  json_t *traffic = json_array();
  EACH (kernel, summary->own_kernels)
    json_array_append_new(traffic, json_pack("{so sI sI}", "kernel", json_text(kernel->link_name),
                                             "reads", (json_int_t)kernel->reads, "writes",
                                             (json_int_t)kernel->writes));
  return json_pack("{so so si sf sf so so so so so}", "traffic", traffic, "wanted",
                   strings_to_json(summary->wanted_kernels), "errors", summary->errors,
                   "parse_seconds", summary->parse_seconds, "analysis_seconds",
                   summary->analysis_seconds, "file", file_to_json(&summary->file), "candidates",
                   candidates, "launches", launches, "kernels",
                   strings_to_json(summary->checked_kernels), "definitions",
                   strings_to_json(summary->used_definitions));
}

static json_int_t number_at(json_t *array, size_t index) {
  return json_integer_value(json_array_get(array, index));
}

static Launch launch_from_json(Arena *arena, json_t *json) {
  Launch launch = {.link_name = get_text(arena, json, "kernel"),
                   .cooperation =
                       (Cooperation)json_integer_value(json_object_get(json, "cooperation")),
                   .is_on_device = json_is_true(json_object_get(json, "on_device")),
                   .may_repeat = json_is_true(json_object_get(json, "may_repeat")),
                   .may_start_early = json_is_true(json_object_get(json, "may_start_early")),
                   .is_bounded_by_device = json_is_true(json_object_get(json, "bounded_by_device")),
                   .is_sized_by_problem = json_is_true(json_object_get(json, "sized_by_problem"))};
  span_from_json(arena, json_object_get(json, "at"), &launch.at);
  json_t *member = NULL;
  EACH_MEMBER (member, json, "callers") {
    PUSH(arena, launch.callers, (Span){0});
    span_from_json(arena, member, &LAST(launch.callers));
  }
  for (unsigned axis = 0; axis < AXES; axis++) {
    json_t *sizes = json_array_get(json_object_get(json, "sizes"), axis);
    launch.shape.grid[axis] = (uint32_t)number_at(sizes, 0);
    launch.shape.block[axis] = (uint32_t)number_at(sizes, 1);
  }
  EACH_MEMBER (member, json, "arguments")
    PUSH(arena, launch.shape.arguments,
         (KnownArgument){(unsigned)number_at(member, 0),
                         strings_from_json(arena, json_array_get(member, 1)), number_at(member, 2),
                         json_is_true(json_array_get(member, 3))});
  return launch;
}

bool summary_from_json(Arena *arena, json_t *json, FileSummary *summary) {
  *summary = (FileSummary){
      .errors = (unsigned)json_integer_value(json_object_get(json, "errors")),
      .parse_seconds = json_real_value(json_object_get(json, "parse_seconds")),
      .analysis_seconds = json_real_value(json_object_get(json, "analysis_seconds")),
      .wanted_kernels = strings_from_json(arena, json_object_get(json, "wanted")),
      .checked_kernels = strings_from_json(arena, json_object_get(json, "kernels")),
      .used_definitions = strings_from_json(arena, json_object_get(json, "definitions"))};
  bool valid = file_from_json(arena, json_object_get(json, "file"), &summary->file);
  json_t *member = NULL;
  EACH_MEMBER (member, json, "candidates") {
    Candidate candidate = {.lone_root = get_text(arena, member, "lone_root")};
    valid &= finding_from_json(arena, json_object_get(member, "finding"), &candidate.finding);
    PUSH(arena, summary->candidates, candidate);
  }
  EACH_MEMBER (member, json, "launches")
    PUSH(arena, summary->open_launches, launch_from_json(arena, member));
  EACH_MEMBER (member, json, "traffic")
    PUSH(arena, summary->own_kernels,
         (ForeignKernel){get_text(arena, member, "kernel"),
                         (uint32_t)json_integer_value(json_object_get(member, "reads")),
                         (uint32_t)json_integer_value(json_object_get(member, "writes"))});
  return valid;
}

// The parameters of a host function that bear on streams.
#include "analyzer/parse/cursors.h"
#include "common/base/text.h"

#include <string.h>

static bool is_named(Parse *parse, CXType type, const char *name) {
  return (type.kind == CXType_Record || type.kind == CXType_Enum) &&
         !strcmp(spelling_of(parse, clang_getTypeDeclaration(type)), name);
}

bool is_stream_type(Parse *parse, CXType type) {
  type = is_reference(type) ? element_type(type) : type;
  return type.kind == CXType_Pointer ? is_named(parse, element_type(type), "CUstream_st")
                                     : is_named(parse, type, "CUDAStream");
}

static void describe_thrust_parameter(Parse *parse, CXType type, Function *function) {
  const char *spelling = take_string(parse, clang_getTypeSpelling(type));
  function->takes_device_policy |=
      strstr(spelling, "execution_policy") && strstr(spelling, "cuda_cub");
  function->takes_device_range |= strstr(spelling, "device_ptr") != NULL;
}

void describe_host_parameters(Parse *parse, Cursors parameters, Function *function) {
  size_t position = function->parameters.count - parameters.count;
  EACH (parameter, parameters) {
    CXType type = type_of(*parameter), object = is_reference(type) ? element_type(type) : type;
    uint64_t bit = position < 64 ? UINT64_C(1) << position : 0;
    position++;
    function->stream_parameters |= is_stream_type(parse, type) ? bit : 0;
    function->stream_references |= is_reference(type) ? function->stream_parameters & bit : 0;
    function->takes_tensor |=
        is_named(parse, object, "Tensor") && after_prefix(class_name(parse, object), "at::");
    function->takes_status |=
        is_named(parse, object, "cudaError") || is_named(parse, object, "cudaError_enum");
    if (type.kind == CXType_Pointer &&
        (element_type(type).kind == CXType_Void || size_of(element_type(type))))
      function->buffer_parameters |= bit;
    if (after_prefix(function->name, "thrust::"))
      describe_thrust_parameter(parse, object, function);
  }
}

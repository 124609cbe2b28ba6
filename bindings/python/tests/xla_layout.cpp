// This compiles only if native/xla_abi.h agrees with the header of the installed JAX.
#include <xla/ffi/api/c_api.h>
#include <xla_abi.h>

using namespace xla_abi;

#define SAME_FIELD(ours, field, theirs, their_field)                                                         \
    static_assert(offsetof(ours, field) == offsetof(XLA_FFI_##theirs, their_field) &&                        \
                  sizeof(ours::field) == sizeof(XLA_FFI_##theirs::their_field))
#define SAME_FUNCTION(field, theirs) SAME_FIELD(functions, field, Api, XLA_FFI_##theirs)
#define SAME_NUMBER(ours, theirs) static_assert(int(ours) == int(XLA_FFI_##theirs))

SAME_NUMBER(major_version, API_MAJOR);
SAME_NUMBER(METADATA_EXTENSION, Extension_Metadata);
SAME_NUMBER(INVALID_ARGUMENT, Error_Code_INVALID_ARGUMENT);
SAME_NUMBER(RESOURCE_EXHAUSTED, Error_Code_RESOURCE_EXHAUSTED);
SAME_NUMBER(INTERNAL, Error_Code_INTERNAL);

SAME_FUNCTION(create_error, Error_Create);
SAME_FUNCTION(destroy_error, Error_Destroy);
SAME_FUNCTION(get_stream, Stream_Get);
SAME_FUNCTION(allocate, DeviceMemory_Allocate);
SAME_FUNCTION(free, DeviceMemory_Free);
SAME_FUNCTION(get_device, DeviceOrdinal_Get);

SAME_FIELD(metadata, traits, Metadata, traits);
SAME_FIELD(metadata_extension, answer, Metadata_Extension, metadata);
SAME_FIELD(buffer, extents, Buffer, dims);
SAME_FIELD(call_frame, ctx, CallFrame, ctx);
SAME_FIELD(call_frame, attributes, CallFrame, attrs);
SAME_FIELD(create_error_arguments, code, Error_Create_Args, errc);
SAME_FIELD(destroy_error_arguments, target, Error_Destroy_Args, error);
SAME_FIELD(get_stream_arguments, ctx, Stream_Get_Args, ctx);
SAME_FIELD(get_stream_arguments, stream, Stream_Get_Args, stream);
SAME_FIELD(allocate_arguments, bytes, DeviceMemory_Allocate_Args, size);
SAME_FIELD(allocate_arguments, alignment, DeviceMemory_Allocate_Args, alignment);
SAME_FIELD(allocate_arguments, memory, DeviceMemory_Allocate_Args, data);
SAME_FIELD(free_arguments, bytes, DeviceMemory_Free_Args, size);
SAME_FIELD(free_arguments, memory, DeviceMemory_Free_Args, data);
SAME_FIELD(get_device_arguments, device, DeviceOrdinal_Get_Args, device_ordinal);

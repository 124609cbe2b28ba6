// The part of XLA's foreign function interface that xla.cpp uses. The interface is a C ABI whose structs grow
// only at their ends, so declaring it here lets the package be built without JAX. test_jax.py compares these
// declarations with those of the installed JAX.
#ifndef CROSSGEMM_PYTHON_XLA_ABI_H
#define CROSSGEMM_PYTHON_XLA_ABI_H

#include <cstddef>
#include <cstdint>

namespace xla_abi {

// The declarations hold for versions 0.3 and 0.4.
constexpr int major_version = 0, newest_minor_version = 4;

enum : int { METADATA_EXTENSION = 1 };
enum : int { INVALID_ARGUMENT = 3, RESOURCE_EXHAUSTED = 8, INTERNAL = 13 };
enum : int { F16 = 10, F32 = 11, F64 = 12, C64 = 15, BF16 = 16, C128 = 18 };

struct error;
struct context;

struct extension {
    size_t size;
    int type;
    extension *next;
};

// Most structs start with this.
struct header {
    size_t size;
    extension *extensions;
};

struct version {
    header head;
    int major, minor;
};

// XLA asks for this when a handler is registered, by calling the handler with a metadata extension.
struct metadata {
    size_t size;
    version api_version;
    uint32_t traits;
};

struct metadata_extension {
    extension head;
    metadata *answer;
};

struct buffer {
    header head;
    int type;
    void *data;
    int64_t rank;
    const int64_t *extents;
};

struct buffer_list {
    header head;
    int64_t count;
    const int *kinds;
    const buffer *const *items;
};

struct text {
    const char *data;
    size_t length;
};

struct scalar {
    int type;
    const void *value;
};

// An item is a `scalar` if its attribute is one.
struct attribute_list {
    header head;
    int64_t count;
    const int *kinds;
    const text *const *names;
    const void *const *items;
};

// The arguments of XLA's functions. A function that gives something writes it to the last field.

struct create_error_arguments {
    header head;
    const char *message;
    int code;
};

struct destroy_error_arguments {
    header head;
    error *target;
};

struct get_stream_arguments {
    header head;
    context *ctx;
    void *stream;
};

struct allocate_arguments {
    header head;
    context *ctx;
    size_t bytes, alignment;
    void *memory;
};

struct free_arguments {
    header head;
    context *ctx;
    size_t bytes;
    void *memory;
};

struct get_device_arguments {
    header head;
    context *ctx;
    int32_t device;
};

struct functions {
    header head;
    version api_version;
    const void *unused_1;
    error *(*create_error)(create_error_arguments *);
    const void *unused_2;
    void (*destroy_error)(destroy_error_arguments *);
    const void *unused_3;
    error *(*get_stream)(get_stream_arguments *);
    const void *unused_4[4];
    error *(*allocate)(allocate_arguments *);
    error *(*free)(free_arguments *);
    const void *unused_5[6];
    error *(*get_device)(get_device_arguments *);
};

struct call_frame {
    header head;
    const functions *api;
    context *ctx;
    int stage;
    buffer_list arguments, results;
    attribute_list attributes;
};

} // namespace xla_abi

#endif

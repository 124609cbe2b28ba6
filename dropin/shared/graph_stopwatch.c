/* Timing a call that is captured in a graph, each time that the graph runs. Event nodes would limit what the
 * program may do with its graph, but kernel nodes are allowed everywhere. So two kernels of one thread read
 * the GPU's clock, and write straight into the process's record. */
#include "gpu_driver.h"
#include "report.h"

static const char kernels_source[] =
    ".version 6.0\n"
    ".target sm_60\n"
    ".address_size 64\n"
    ".visible .entry crossgemm_start_time(.param .u64 start) {\n"
    "  .reg .u64 note, now;\n"
    "  ld.param.u64 note, [start];\n"
    "  mov.u64 now, %globaltimer;\n"
    "  st.volatile.u64 [note], now;\n"
    "}\n"
    ".visible .entry crossgemm_add_time(.param .u64 start, .param .u64 times) {\n"
    "  .reg .u64 note, sums, before, now;\n"
    "  ld.param.u64 note, [start];\n"
    "  ld.param.u64 sums, [times];\n"
    "  mov.u64 now, %globaltimer;\n"
    "  ld.volatile.u64 before, [note];\n"
    "  max.u64 now, now, before;\n"
    "  sub.u64 now, now, before;\n"
    "  red.add.u64 [sums], 1;\n"
    "  red.add.u64 [sums+8], now;\n"
    "}\n";

static process_record *the_record(void) {
    process_record *record = open_record();
    close_record();
    return record;
}

static void load_kernels(const gpu_driver *driver, graph_kernels *kernels, process_record *record) {
    enum { PORTABLE = 1, MAPPED = 2, ALREADY_REGISTERED = 712 };
    const int status = driver->register_memory(record, sizeof *record, PORTABLE | MAPPED);
    void *module;
    const bool is_ready = (status == 0 || status == ALREADY_REGISTERED) &&
                          driver->get_device_address(&kernels->record, record, 0) == 0 &&
                          driver->load_module(&module, kernels_source) == 0 &&
                          driver->get_function(&kernels->stop, module, "crossgemm_add_time") == 0 &&
                          driver->get_function(&kernels->start, module, "crossgemm_start_time") == 0;
    kernels->start = is_ready ? kernels->start : NULL;
    kernels->was_loaded = true;
}

static uint64_t on_device(const graph_kernels *kernels, const void *field) {
    return kernels->record + (uint64_t)((const char *)field - (const char *)the_record());
}

uint64_t start_in_graph(const gpu_driver *driver, graph_kernels *kernels, void *stream) {
    /* Captured calls take the notes in turn, since those of different graphs may run at the same time. */
    static atomic_uint captures;
    process_record *record = the_record();
    if (driver->launch == NULL || record == NULL) {
        return 0;
    }
    if (!kernels->was_loaded) {
        load_kernels(driver, kernels, record);
    }
    if (kernels->start == NULL) {
        return 0;
    }
    uint64_t start = on_device(kernels, &record->graph_starts[captures++ % GRAPH_STARTS]);
    return driver->launch(kernels->start, 1, 1, 1, 1, 1, 1, 0, stream, (void *[]){&start}, NULL) == 0 ? start
                                                                                                      : 0;
}

bool stop_in_graph(const gpu_driver *driver, const graph_kernels *kernels, void *stream, uint64_t start,
                   const graph_times *times) {
    uint64_t sums = on_device(kernels, times);
    return driver->launch(kernels->stop, 1, 1, 1, 1, 1, 1, 0, stream, (void *[]){&start, &sums}, NULL) == 0;
}

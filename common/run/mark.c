#include "mark.h"

#include "backend.h"
#include "core/error.h"

static bool has_event(const stream_mark *mark) {
    return mark->event != NULL && !epoch_is_over(mark->epoch);
}

gemm_status mark_set(stream_mark *mark, int device, void *stream) {
    device_epoch *epoch;
    TRY(current_epoch(device, &epoch));
    /* An event can be recorded only in the context that made it. */
    if (mark->epoch != epoch) {
        mark_clear(mark);
        mark->epoch = epoch;
    }
    return backend_record_event(&mark->event, stream);
}

void mark_clear(stream_mark *mark) {
    if (has_event(mark)) {
        backend_destroy_event(mark->event);
    }
    *mark = (stream_mark){0};
}

bool mark_is_reached(const stream_mark *mark) {
    return !has_event(mark) || !backend_event_is_pending(mark->event);
}

gemm_status mark_await_on(const stream_mark *mark, void *stream) {
    return has_event(mark) ? backend_wait_event(mark->event, stream) : GEMM_SUCCESS;
}

gemm_status mark_await(const stream_mark *mark) {
    return has_event(mark) ? backend_synchronize_event(mark->event) : GEMM_SUCCESS;
}

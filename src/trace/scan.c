#include "trace/scan.h"

enum { EVENTS_PER_REPORT = 1 << 15 };

bool scan_refill(Scan *scan, Error *error) {
    scan->failed = true;
    if (scan->position >= scan->report_at) {
        if (!progress_step(scan->progress, scan->stage, scan->position,
                           trace_info(scan->trace)->event_count, error))
            return false;
        scan->report_at = scan->position + EVENTS_PER_REPORT;
    }
    if (!scan->reader && !((scan->reader = event_reader_new(scan->trace, error)) &&
                           event_reader_seek(scan->reader, scan->position, error)))
        return false;
    size_t count;
    Next next = event_reader_next_run(scan->reader, &scan->next, &count, error);
    if (next == NEXT_ITEM)
        scan->end = scan->next + count;
    scan->failed = next == NEXT_FAILED;
    return next == NEXT_ITEM;
}

bool scan_end(Scan *scan) {
    event_reader_free(scan->reader);
    return !scan->failed;
}

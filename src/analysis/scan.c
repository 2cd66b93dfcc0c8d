#include "analysis/scan.h"

enum { EVENTS_A_REPORT = 1 << 16 };

static bool read_events(const Scan *scan, EventReader *reader, Error *error) {
    uint64_t total = trace_info(scan->trace)->event_count;
    for (uint64_t report_at = 0;;) {
        uint64_t position = event_reader_position(reader);
        if (position >= report_at) {
            if (!progress_step(scan->progress, scan->stage, position, total, error))
                return false;
            report_at = position + EVENTS_A_REPORT;
        }
        const Event *events;
        size_t count;
        Next next = event_reader_next_run(reader, &events, &count, error);
        if (next != NEXT_ITEM)
            return next == NEXT_END;
        for (size_t i = 0; i < count; i++)
            if (!scan->visit(scan->context, &events[i]))
                return true;
    }
}

bool scan_events(const Scan *scan, uint64_t first, Error *error) {
    EventReader *reader = event_reader_new(scan->trace, error);
    bool ok = reader && (first == 0 || event_reader_seek(reader, first, error)) &&
              read_events(scan, reader, error);
    event_reader_free(reader);
    return ok;
}

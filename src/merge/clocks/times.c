#include "merge/clocks/times.h"

typedef struct {
    PassRunner *runner;
    RecordTimes times;
    const Nanos *by_record;
    Nanos *by_match;
} TimeCopy;

static bool copy_sends(void *context, uint32_t stream, size_t worker, Error *error) {
    (void)worker;
    const TimeCopy *copy = context;
    const Streams *streams = copy->runner->streams;
    for (uint32_t at = streams->first_record[stream]; at < streams->first_record[stream + 1];
         at++) {
        if (streams->records[at].kind == EVENT_SEND)
            copy->by_match[streams_link(streams, at)] = streams->records[at].time;
        if (!runner_scan(copy->runner, CLOCK_STAGE, at, streams->record_count, error))
            return false;
    }
    return true;
}

bool times_reload_sends(PassRunner *runner, Matches *matches, Error *error) {
    TimeCopy copy = {runner, .by_match = matches->send_times};
    return runner_each_stream(runner, copy_sends, &copy, error) &&
           matches_exchange_times(matches, runner, TO_DESTINATIONS, copy.by_match, error);
}

static bool copy_ends(void *context, uint32_t stream, size_t worker, Error *error) {
    (void)worker;
    const TimeCopy *copy = context;
    const Matches *matches = copy->times.matches;
    for (uint32_t i = matches->first[stream]; i < matches->first[stream + 1]; i++) {
        uint32_t end = match_first_end(&matches->items[i]);
        copy->by_match[i] = end == NOWHERE    ? NANOS_NEVER
                            : copy->by_record ? copy->by_record[end]
                                              : time_at(copy->times, end);
        if (!runner_scan_scattered(copy->runner, CLOCK_STAGE, i, matches->count, error))
            return false;
    }
    return true;
}

bool times_of_first_ends(PassRunner *runner, RecordTimes times, const Nanos *by_record, Nanos *ends,
                         Error *error) {
    return runner_each_stream(runner, copy_ends, &(TimeCopy){runner, times, by_record, ends},
                              error) &&
           matches_exchange_times(times.matches, runner, TO_SOURCES, ends, error);
}

#include "analysis/waits/gather/explain.h"

#include "analysis/waits/gather/collective_instances.h"
#include "base/minmax.h"

enum { INTERVALS_PER_REPORT = 1 << 16 };

/* Whether the call can have completed a send whose end the trace does not record. */
static bool may_complete(const WaitIntervals *intervals, const WaitInterval *interval) {
    if (interval->call == CALL_IS_SENDRECV)
        return wait_intervals_message(intervals, interval->outgoing)->completed_plus_one ==
               interval->to + 1;
    return wait_intervals_message(intervals, interval->outgoing)->completed_plus_one == 0 &&
           !interval->endless &&
           (interval->call == CALL_IS_WAIT_MANY ||
            (interval->call == CALL_IS_WAIT && interval->message == MESSAGE_NONE &&
             !interval->instance));
}

static bool explain_outgoing(WaitIntervals *intervals, WaitInterval *interval,
                             const Progress *progress, Error *error) {
    Nanos posted = wait_intervals_message(intervals, interval->outgoing)->posted_plus_one - 1;
    Nanos since = GREATER(interval->from, interval->ready);
    /* With no `sent`, a send completes as its call ends. */
    Nanos done =
        interval->done > interval->from && !interval->send_assumed ? interval->done : interval->to;
    /* The post may have come by chance, just after the message that the wait was for. */
    bool doubtful = interval->send_assumed || posted - since < since - interval->from;
    if (interval->message == MESSAGE_NONE && !interval->send_assumed)
        interval->message = interval->outgoing;
    if (interval->activity == ACTIVITY_SEND && !interval->endless)
        interval->done = done;
    if (posted <= since || posted > done)
        return true;
    const Message *message = message_reader_get(intervals->reader, interval->outgoing, error);
    uint64_t least_bytes = 0;
    if (!message ||
        (doubtful && !wait_facts_rendezvous_bytes(intervals->facts, progress, &least_bytes, error)))
        return false;
    if (model_accepts(intervals->model, message) && message->bytes >= least_bytes) {
        interval->message = message->id;
        interval->lateness = WAIT_LATE_RECEIVER;
        interval->cause = message->destination;
        interval->ready = posted;
        interval->done = done;
        interval->follows = true;
        interval->receiving = false;
    }
    return true;
}

static bool only_receives(const WaitInterval *interval) {
    return interval->activity == ACTIVITY_WAIT && interval->message != MESSAGE_NONE &&
           (interval->outgoing == MESSAGE_NONE || interval->send_assumed) &&
           interval->done == interval->from && !interval->in_doubt;
}

static bool explain_interval(WaitIntervals *intervals, WaitInterval *interval,
                             const Progress *progress, Error *error) {
    bool awaits_target = interval->call == CALL_IS_WINDOW_SYNC && interval->message == MESSAGE_NONE;
    interval->lateness = awaits_target ? WAIT_LATE_RECEIVER : WAIT_LATE_SENDER;
    interval->receiving = only_receives(interval);
    if (interval->activity == ACTIVITY_COMPUTE)
        interval->follows &= !intervals->has_waits;
    if (interval->send_assumed && !may_complete(intervals, interval))
        interval->outgoing = MESSAGE_NONE;
    if (interval->outgoing != MESSAGE_NONE &&
        !explain_outgoing(intervals, interval, progress, error))
        return false;
    if (interval->instance)
        instances_explain(intervals, interval);
    return true;
}

bool wait_intervals_explain(WaitIntervals *intervals, const Progress *progress, Error *error) {
    size_t count = wait_intervals_count(intervals);
    if (!instances_infer_waits(intervals, error))
        return false;
    for (size_t i = 0; i < count; i++)
        if ((i % INTERVALS_PER_REPORT == 0 &&
             !progress_step(progress, "Explaining waits", i, count, error)) ||
            !explain_interval(intervals, wait_intervals_get(intervals, i + 1), progress, error))
            return false;
    return true;
}

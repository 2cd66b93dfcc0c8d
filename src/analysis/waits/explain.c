#include "analysis/waits/explain.h"

#include "analysis/waits/collective_instances.h"
#include "base/minmax.h"

enum { STINTS_A_REPORT = 1 << 16 };

/* Whether the call can have completed a send whose end the trace does not record. */
static bool may_complete(const WaitIntervals *stints, const WaitInterval *stint) {
    if (stint->call == CALL_IS_SENDRECV)
        return wait_intervals_message(stints, stint->outgoing)->completed == stint->to + 1;
    return wait_intervals_message(stints, stint->outgoing)->completed == 0 && !stint->endless &&
           (stint->call == CALL_IS_WAIT_MANY ||
            (stint->call == CALL_IS_WAIT && stint->message == MESSAGE_NONE && !stint->meeting));
}

static bool explain_outgoing(WaitIntervals *stints, WaitInterval *stint, Error *error) {
    Nanos posted = wait_intervals_message(stints, stint->outgoing)->posted - 1;
    Nanos since = GREATER(stint->from, stint->ready);
    /* With no `sent`, a send completes as its call ends. */
    Nanos done = stint->done > stint->from && !stint->send_assumed ? stint->done : stint->to;
    /* The post may have come by chance, just after the message that the wait was for. */
    bool doubtful = stint->send_assumed || posted - since < since - stint->from;
    if (stint->message == MESSAGE_NONE && !stint->send_assumed)
        stint->message = stint->outgoing;
    if (stint->activity == ACTIVITY_SEND && !stint->endless)
        stint->done = done;
    if (posted <= since || posted > done)
        return true;
    const Message *message = message_reader_get(stints->reader, stint->outgoing, error);
    if (message && model_accepts(stints->model, message) &&
        !(doubtful && message->bytes < stints->protocol.rendezvous_bytes)) {
        stint->message = message->id;
        stint->lateness = WAIT_LATE_RECEIVER;
        stint->cause = message->destination;
        stint->ready = posted;
        stint->done = done;
        stint->follows = true;
        stint->receiving = false;
    }
    return message != NULL;
}

static bool only_receives(const WaitInterval *stint) {
    return stint->activity == ACTIVITY_WAIT && stint->message != MESSAGE_NONE &&
           (stint->outgoing == MESSAGE_NONE || stint->send_assumed) && stint->done == stint->from &&
           !stint->in_doubt;
}

static bool explain_stint(WaitIntervals *stints, WaitInterval *stint, Error *error) {
    stint->lateness = WAIT_LATE_SENDER;
    stint->receiving = only_receives(stint);
    if (stint->activity == ACTIVITY_COMPUTE)
        stint->follows &= !stints->has_waits;
    if (stint->send_assumed && !may_complete(stints, stint))
        stint->outgoing = MESSAGE_NONE;
    if (stint->outgoing != MESSAGE_NONE && !explain_outgoing(stints, stint, error))
        return false;
    if (stint->meeting)
        meetings_explain(stints, stint);
    return true;
}

bool wait_intervals_explain(WaitIntervals *stints, const Progress *progress, Error *error) {
    size_t count = wait_intervals_count(stints);
    if (!meetings_infer_waits(stints, error))
        return false;
    for (size_t i = 0; i < count; i++)
        if ((i % STINTS_A_REPORT == 0 &&
             !progress_step(progress, "Explaining waits", i, count, error)) ||
            !explain_stint(stints, wait_intervals_get(stints, i + 1), error))
            return false;
    return true;
}

/* Who held up each stint, and until when. */
#include "analysis/stints.h"

#include "base/bounds.h"
#include "trace/collective.h"

enum { STINTS_A_REPORT = 1 << 16 };

/* False if the trace does not show when all whom the rank needed had entered. */
static bool find_last_needed(const Meeting *meeting, const Stint *stint, Rank *rank, Nanos *entry) {
    CollectiveKind kind = (CollectiveKind)meeting->kind;
    bool has_root = meeting->root != RANK_NONE;
    *rank = stint->rank;
    *entry = stint->from;
    if (has_root && (kind == COLLECTIVE_BROADCAST || kind == COLLECTIVE_SCATTER)) {
        *rank = meeting->root;
        *entry = meeting->root_entry;
        return true;
    }
    if (has_root && (kind == COLLECTIVE_REDUCE || kind == COLLECTIVE_GATHER) &&
        meeting->root != stint->rank)
        return true;
    *rank = meeting->last;
    *entry = meeting->last_entry;
    return meeting->entered == meeting->size;
}

/* Where the members are unknown, what the call received stands. */
static void explain_collective(const Stints *stints, Stint *stint) {
    Rank cause;
    Nanos entry;
    if (stint->outgoing == MESSAGE_NONE ||
        !find_last_needed(stints_meeting(stints, stint->outgoing), stint, &cause, &entry))
        return;
    /* A rank that left before another entered did not wait for it. */
    stint->follows = entry > stint->from && entry <= stint->to;
    stint->message = MESSAGE_NONE;
    stint->lateness = WAIT_LATE_MEMBER;
    stint->cause = cause;
    stint->ready = stint->follows ? entry : stint->from;
    stint->done = stint->endless ? stint->ready : stint->to;
}

static bool explain_outgoing(Stints *stints, Stint *stint, Error *error) {
    const Model *model = stints->model;
    Nanos posted = stints_message(stints, stint->outgoing)->posted - 1;
    /* With no `sent`, a blocking send completes as its call ends. */
    Nanos done = stint->done > stint->from ? stint->done : stint->to;
    if (stint->message == MESSAGE_NONE)
        stint->message = stint->outgoing;
    if (posted <= GREATER(stint->from, stint->ready) || posted > done)
        return true;
    const Message *message = message_reader_get(stints->reader, stint->outgoing, error);
    if (message && (!model->filter || filter_accepts(model->filter, message, &model->placement))) {
        stint->message = message->id;
        stint->lateness = WAIT_LATE_RECEIVER;
        stint->cause = message->destination;
        stint->ready = posted;
        stint->done = done;
        stint->follows = true;
    }
    return message != NULL;
}

static bool only_receives(const Stint *stint) {
    return stint->activity == ACTIVITY_WAIT && stint->message != MESSAGE_NONE &&
           stint->outgoing == MESSAGE_NONE && stint->done == stint->from && !stint->in_doubt;
}

bool stints_explain(Stints *stints, const Progress *progress, Error *error) {
    size_t count = stints_count(stints);
    for (size_t i = 0; i < count; i++) {
        Stint *stint = stints_get(stints, i + 1);
        if (i % STINTS_A_REPORT == 0 &&
            !progress_step(progress, "Explaining waits", i, count, error))
            return false;
        stint->lateness = WAIT_LATE_SENDER;
        stint->receiving = only_receives(stint);
        if (stint->activity == ACTIVITY_COMPUTE)
            stint->follows &= !stints->has_waits;
        else if (stint->activity == ACTIVITY_COLLECTIVE)
            explain_collective(stints, stint);
        else if (stint->outgoing != MESSAGE_NONE && !explain_outgoing(stints, stint, error))
            return false;
    }
    return true;
}

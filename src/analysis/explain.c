/* Who held up each stint, and until when. */
#include "analysis/meetings.h"

#include "base/bounds.h"

enum { STINTS_A_REPORT = 1 << 16, SIZE_CLASSES = 65 };

/* Sends of a size do not wait for their receives if one in so many is seen not to. Fewer may be
 * errors of the clocks. */
enum { EAGER_ONE_IN = 20 };

/* The number of bits in the size. */
static int size_class(uint64_t bytes) {
    return bytes ? 64 - __builtin_clzll(bytes) : 0;
}

/* The highest class of sizes whose sends complete before their receives are posted, or -1. */
static bool find_eager_class(Stints *stints, const Progress *progress, int *eager, Error *error) {
    uint64_t posted_late[SIZE_CLASSES] = {0}, went_ahead[SIZE_CLASSES] = {0};
    uint64_t count = stints->info->message_count;
    for (MessageId id = 0; id < count; id++) {
        const MessageNote *note = stints_message(stints, id);
        if (id % STINTS_A_REPORT == 0 &&
            !progress_step(progress, "Explaining sends", id, count, error))
            return false;
        if (note->posted == 0 || note->completed == 0)
            continue;
        const Message *message = message_reader_get(stints->reader, id, error);
        if (!message)
            return false;
        posted_late[size_class(message->bytes)] += note->posted - 1 > message->send;
        went_ahead[size_class(message->bytes)] += note->posted > note->completed;
    }
    *eager = -1;
    for (int i = 0; i < SIZE_CLASSES; i++)
        if (went_ahead[i] > 0 && went_ahead[i] * EAGER_ONE_IN >= posted_late[i])
            *eager = i;
    return true;
}

/* Whether the call can have completed a send whose end the trace does not record. */
static bool may_complete(const Stints *stints, const Stint *stint) {
    if (stint->call == CALL_IS_SENDRECV)
        return stints_message(stints, stint->outgoing)->completed == stint->to + 1;
    return stints_message(stints, stint->outgoing)->completed == 0 && !stint->endless &&
           (stint->call == CALL_IS_WAIT_MANY ||
            (stint->call == CALL_IS_WAIT && stint->message == MESSAGE_NONE && !stint->meeting));
}

static bool explain_outgoing(Stints *stints, Stint *stint, int eager, Error *error) {
    Nanos posted = stints_message(stints, stint->outgoing)->posted - 1;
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
    if (message && stints_accept(stints, message) &&
        !(doubtful && size_class(message->bytes) <= eager)) {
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

static bool only_receives(const Stint *stint) {
    return stint->activity == ACTIVITY_WAIT && stint->message != MESSAGE_NONE &&
           (stint->outgoing == MESSAGE_NONE || stint->send_assumed) && stint->done == stint->from &&
           !stint->in_doubt;
}

static bool explain_stint(Stints *stints, Stint *stint, int eager, Error *error) {
    stint->lateness = WAIT_LATE_SENDER;
    stint->receiving = only_receives(stint);
    if (stint->activity == ACTIVITY_COMPUTE)
        stint->follows &= !stints->has_waits;
    if (stint->send_assumed && !may_complete(stints, stint))
        stint->outgoing = MESSAGE_NONE;
    if (stint->outgoing != MESSAGE_NONE && !explain_outgoing(stints, stint, eager, error))
        return false;
    if (stint->meeting)
        meetings_explain(stints, stint);
    return true;
}

bool stints_explain(Stints *stints, const Progress *progress, Error *error) {
    size_t count = stints_count(stints);
    int eager;
    if (!find_eager_class(stints, progress, &eager, error) || !meetings_infer_waits(stints, error))
        return false;
    for (size_t i = 0; i < count; i++)
        if ((i % STINTS_A_REPORT == 0 &&
             !progress_step(progress, "Explaining waits", i, count, error)) ||
            !explain_stint(stints, stints_get(stints, i + 1), eager, error))
            return false;
    return true;
}

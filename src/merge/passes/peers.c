/* Each id belongs to one process, by its hash. The records with that id ask there, in up to three
 * steps, each of which takes rounds of bounded size. */
#include "merge/passes/peers.h"

#include "base/map.h"

enum { ROUND_RECORDS = 1 << 17, IDS_TOGETHER = 64 };

typedef enum { STEP_NOTE_SENDS, STEP_ANSWER_ENDS, STEP_ANSWER_SENDS } PeerStep;

typedef struct {
    uint64_t id;
    uint32_t envelope; /* in the process that asks */
    Rank rank, peer;
} PeerQuestion;

typedef struct {
    uint32_t envelope;
    Rank peer;
} PeerAnswer;

/* Of the first send with an id, and its first end. Lower processes have read earlier records. */
typedef struct {
    uint64_t id;
    uint32_t envelope; /* of the send, plus 1; 0 in a free slot */
    uint32_t send_process, end_process;
    Rank source, destination;
} IdSlot;

typedef struct {
    PassRunner *runner;
    const RawRecords *raw;
    Streams *streams;
    Scratch table; /* IdSlots */
    size_t mask, used;
    Mailbox questions, answers;
} PeerFinder;

/* Ids tend to count up, so consecutive ones get adjacent slots, which share cache lines. */
static IdSlot *slot_of(const PeerFinder *finder, uint64_t id) {
    uint64_t hash = map_mix(id / IDS_TOGETHER);
    size_t place = (size_t)(hash * IDS_TOGETHER + id % IDS_TOGETHER);
    for (size_t stride = (size_t)(hash >> 32) | 1;; place += stride) {
        IdSlot *slot = (IdSlot *)finder->table.bytes + (place & finder->mask);
        if (slot->envelope == 0 || slot->id == id)
            return slot;
    }
}

static bool reserve_slots(PeerFinder *finder, uint64_t count, Error *error) {
    size_t size = finder->mask + 1;
    while (size < count * 3 / 2 + IDS_TOGETHER)
        size *= 2;
    if (size == finder->mask + 1)
        return true;
    Scratch old = finder->table;
    finder->table = (Scratch){0};
    finder->mask = size - 1;
    bool ok = scratch_resize(&finder->table, size * sizeof(IdSlot), error);
    const IdSlot *slots = old.bytes;
    for (size_t i = 0; ok && i < old.size / sizeof *slots; i++)
        if (slots[i].envelope != 0)
            *slot_of(finder, slots[i].id) = slots[i];
    scratch_free(&old);
    return ok;
}

/* Returns the peer that the record gets, or RANK_NONE. */
static Rank consider(PeerFinder *finder, PeerStep step, uint32_t process,
                     const PeerQuestion *question) {
    IdSlot *slot = slot_of(finder, question->id);
    if (step == STEP_NOTE_SENDS) {
        finder->used += slot->envelope == 0;
        if (slot->envelope == 0 || process < slot->send_process)
            *slot = (IdSlot){question->id, question->envelope + 1, process,
                             NOWHERE,      question->rank,         RANK_NONE};
        return RANK_NONE;
    }
    if (step == STEP_ANSWER_SENDS)
        return slot->send_process == process && slot->envelope == question->envelope + 1
                   ? slot->destination
                   : RANK_NONE;
    if (slot->envelope == 0)
        return RANK_NONE;
    if ((question->peer == RANK_NONE || question->peer == slot->source) &&
        process < slot->end_process) {
        slot->end_process = process;
        slot->destination = question->rank;
    }
    return question->peer == RANK_NONE ? slot->source : RANK_NONE;
}

static bool ask(PeerFinder *finder, PeerStep step, const RecordBatch *batch, Error *error) {
    const Streams *streams = finder->streams;
    const EventRecord *record = (const EventRecord *)finder->raw->records.bytes + batch->first;
    for (const EventRecord *end = record + batch->count; record < end; record++) {
        if (record->kind > EVENT_POST || (record->kind != EVENT_SEND) != (step == STEP_ANSWER_ENDS))
            continue;
        const Envelope *envelope = &streams->envelopes[record->data];
        const Details *details = &streams->details[envelope->details];
        if (!(details->flags & EVENT_HAS_ID) ||
            (step == STEP_ANSWER_SENDS && envelope->peer != RANK_NONE))
            continue;
        uint64_t id = envelope_id(envelope, details);
        uint64_t process =
            (map_mix(~(id / IDS_TOGETHER)) >> 32) * finder->runner->group->size >> 32;
        PeerQuestion *question =
            scratch_extend(&finder->questions.out[process], sizeof *question, error);
        if (!question)
            return false;
        Rank rank = record->stream == NETWORK_MOST_NODES ? RANK_FRONT_END : (Rank)record->stream;
        *question = (PeerQuestion){id, record->data, rank, envelope->peer};
    }
    runner_release(finder->runner, batch->count);
    return true;
}

static bool answer(PeerFinder *finder, PeerStep step, uint32_t process, Error *error) {
    const PeerQuestion *questions = finder->questions.in[process].bytes;
    size_t count = finder->questions.in[process].size / sizeof *questions;
    if (step == STEP_NOTE_SENDS && finder->used + count > finder->mask / 8 * 7 &&
        !reserve_slots(finder, finder->used + count, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        PeerAnswer reply = {questions[i].envelope, consider(finder, step, process, &questions[i])};
        if (reply.peer != RANK_NONE &&
            !scratch_append(&finder->answers.out[process], &reply, sizeof reply, error))
            return false;
    }
    return true;
}

static bool finish_round(PeerFinder *finder, PeerStep step, Error *error) {
    uint32_t processes = finder->runner->group->size;
    bool ok = mailbox_exchange(&finder->questions, error);
    for (uint32_t other = 0; ok && other < processes; other++)
        ok = answer(finder, step, other, error);
    ok = ok && mailbox_exchange(&finder->answers, error);
    for (uint32_t other = 0; ok && other < processes; other++) {
        const PeerAnswer *answers = finder->answers.in[other].bytes;
        for (size_t i = 0; i < finder->answers.in[other].size / sizeof *answers; i++)
            finder->streams->envelopes[answers[i].envelope].peer = answers[i].peer;
    }
    mailbox_clear(&finder->questions);
    mailbox_clear(&finder->answers);
    return ok;
}

/* Visits the records in the order of their batches. */
static bool run_step(PeerFinder *finder, PeerStep step, Error *error) {
    const RecordBatch *batches = finder->raw->batches.bytes;
    size_t next = 0, count = finder->raw->batches.size / sizeof *batches;
    for (bool more = true; more;) {
        for (uint32_t records = 0; next < count && records < ROUND_RECORDS;
             records += batches[next++].count)
            if (!ask(finder, step, &batches[next], error))
                return false;
        more = next < count;
        if (!finish_round(finder, step, error) || !group_any(finder->runner->group, &more, error) ||
            !progress_step(finder->runner->progress, "Pairing", next, count, error))
            return false;
    }
    return true;
}

bool peers_find(PassRunner *runner, const RecordCounts *counts, const RawRecords *raw,
                Streams *streams, Error *error) {
    if (counts->open_sends + counts->open_ends == 0 || counts->ids == 0)
        return true;
    PeerFinder finder = {runner, raw, streams};
    bool ok = mailbox_init(&finder.questions, runner->group, error) &&
              mailbox_init(&finder.answers, runner->group, error) &&
              reserve_slots(&finder, counts->by_kind[EVENT_SEND] / runner->group->size, error) &&
              run_step(&finder, STEP_NOTE_SENDS, error) &&
              run_step(&finder, STEP_ANSWER_ENDS, error) &&
              (counts->open_sends == 0 || run_step(&finder, STEP_ANSWER_SENDS, error));
    mailbox_free(&finder.questions);
    mailbox_free(&finder.answers);
    scratch_free(&finder.table);
    return ok;
}

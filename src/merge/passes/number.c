#include "merge/passes/number.h"

#include "base/memory.h"
#include "merge/kway_merge.h"

#include <stdlib.h>

/* Sends are sorted as SortItems. */
typedef struct __attribute__((may_alias)) {
    Nanos time;
    uint32_t process, match;
} SendTime;

typedef struct {
    uint32_t match;
    MessageId id;
} NumberNotice;

typedef struct {
    PassRunner *runner;
    uint32_t *starts; /* by own stream, and one more for the end: its first in `sends` */
    SendTime *sends;
    const Outcomes *outcomes;
    KwayMerge *merge;
    Mailbox notices[KWAY_MOST_ROUND_PARTS]; /* by part of the round */
} MessageNumbering;

typedef struct {
    MessageNumbering *numbering;
    size_t part;
} NumberedPart;

static bool list_sends(void *context, uint32_t stream, size_t worker, Error *error) {
    (void)worker;
    const MessageNumbering *self = context;
    const Streams *streams = self->runner->streams;
    SendTime *send = self->sends + self->starts[stream - streams->own_first];
    uint32_t process = self->runner->group->self;
    for (uint32_t at = streams->first_record[stream], end = streams->first_record[stream + 1];
         at < end; at++) {
        streams_fetch_ahead(&streams->records[at]);
        if (streams->records[at].kind == EVENT_SEND)
            *send++ = (SendTime){streams->records[at].time, process, streams_link(streams, at)};
        if (!runner_scan(self->runner, "Numbering", at, streams->record_count, error))
            return false;
    }
    return true;
}

static bool number_slice(void *context, KwaySlice slice, Error *error) {
    const NumberedPart *part = context;
    MessageNumbering *self = part->numbering;
    const SendTime *sends = (const SendTime *)slice.items;
    uint32_t process = self->runner->group->self;
    for (uint32_t i = 0; i < slice.count; i++) {
        if (sends[i].process == process) {
            outcome_of(self->outcomes, sends[i].match)->id = slice.first + i;
            continue;
        }
        NumberNotice *notice =
            scratch_extend(&self->notices[part->part].out[sends[i].process], sizeof *notice, error);
        if (!notice)
            return false;
        *notice = (NumberNotice){sends[i].match, slice.first + i};
    }
    runner_release_across(self->runner, slice.count);
    return true;
}

static bool number_part(void *context, size_t part, size_t worker, Error *error) {
    MessageNumbering *self = context;
    return kway_merge_visit(self->merge, part, worker, number_slice, &(NumberedPart){self, part},
                            error) &&
           progress_step(self->runner->progress, "Numbering", 1, 1, error);
}

static bool deliver_numbers(MessageNumbering *self, Mailbox *mailbox, Error *error) {
    if (!mailbox_exchange(mailbox, error))
        return false;
    for (const Parcel *parcel = mailbox->in; parcel < mailbox->in + mailbox->group->size;
         parcel++) {
        const NumberNotice *notices = parcel->bytes;
        for (size_t i = 0; i < parcel->size / sizeof *notices; i++)
            outcome_of(self->outcomes, notices[i].match)->id = notices[i].id;
    }
    mailbox_clear(mailbox);
    return true;
}

static bool number_sends(MessageNumbering *self, const KwaySource *source, Error *error) {
    self->merge = kway_merge_new(source, error);
    size_t parts = self->merge ? kway_merge_round_parts(self->merge) : 0;
    bool ok = self->merge != NULL;
    for (size_t i = 0; ok && i < parts; i++)
        ok = mailbox_init(&self->notices[i], source->group, error);
    for (size_t round = 0, count; ok && round < kway_merge_round_count(self->merge); round++) {
        ok = kway_merge_begin_round(self->merge, round, &count, error) &&
             parallel_run(count, source->workers, number_part, self, error);
        for (size_t i = 0; ok && i < parts; i++)
            ok = deliver_numbers(self, &self->notices[i], error);
    }
    for (size_t i = 0; i < parts; i++)
        mailbox_free(&self->notices[i]);
    kway_merge_free(self->merge);
    return ok;
}

static void pack_id(void *context, uint32_t match, void *item) {
    *(MessageId *)item = outcome_of(((const MessageNumbering *)context)->outcomes, match)->id;
}

static void unpack_id(void *context, uint32_t match, const void *item) {
    outcome_of(((const MessageNumbering *)context)->outcomes, match)->id = *(const MessageId *)item;
}

_Static_assert(sizeof(SendTime) <= sizeof(MessageMatch), "sends take the place of matches");

bool number_messages(PassRunner *runner, const uint32_t *send_counts, MessageId first,
                     Matches *matches, const Outcomes *outcomes, Error *error) {
    const Streams *streams = runner->streams;
    uint32_t count = streams->own_end - streams->own_first;
    MessageNumbering self = {runner, memory_new(count + 1, sizeof(uint32_t), error),
                             matches->store.bytes, outcomes};
    if (!self.starts)
        return false;
    for (uint32_t i = 0; i < count; i++)
        self.starts[i + 1] = self.starts[i] + send_counts[streams->own_first + i];
    KwaySource source = {runner->group,   LESSER(runner->workers, KWAY_MOST_WORKERS),
                         &matches->store, self.starts,
                         count,           first};
    MatchCargo ids = {sizeof(MessageId), pack_id, unpack_id, &self};
    matches->items = NULL;
    runner_release_all(runner);
    bool ok =
        runner_each_stream(runner, list_sends, &self, error) && number_sends(&self, &source, error);
    scratch_free(&matches->store);
    free(self.starts);
    return ok && matches_exchange(matches, runner, TO_DESTINATIONS, &ids, error);
}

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
    uint64_t match;
    MessageId id;
} NumberNotice;

typedef struct {
    PassRunner *runner;
    uint32_t *starts; /* by own stream, and one more for the end: its first in `sends` */
    SendTime *sends;
    MessageId *ids;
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
            self->ids[sends[i].match] = slice.first + i;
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
            self->ids[notices[i].match] = notices[i].id;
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

bool number_messages(PassRunner *runner, const uint32_t *send_counts, MessageId first,
                     Matches *matches, const MessageId **ids, Error *error) {
    const Streams *streams = runner->streams;
    uint32_t count = streams->own_end - streams->own_first;
    MessageNumbering self = {runner, memory_new(count + 1, sizeof(uint32_t), error)};
    if (!self.starts)
        return false;
    for (uint32_t i = 0; i < count; i++)
        self.starts[i + 1] = self.starts[i] + send_counts[streams->own_first + i];

    /* Pages that have been used cost less than fresh ones. */
    Scratch *store = &matches->header_store;
    size_t size = self.starts[count] * sizeof(SendTime) + (matches->count + 1) * sizeof(MessageId);
    bool ok = (store->bytes ? scratch_resize : scratch_prepare)(store, size, error);
    matches->headers = NULL;
    if (ok) {
        self.sends = store->bytes;
        *ids = self.ids = (MessageId *)(self.sends + self.starts[count]);
    }
    KwaySource source = {runner->group, LESSER(runner->workers, KWAY_MOST_WORKERS),
                         store,         self.starts,
                         count,         first};
    ok = ok && runner_each_stream(runner, list_sends, &self, error) &&
         number_sends(&self, &source, error) &&
         matches_exchange_values(matches, runner, TO_DESTINATIONS, self.ids, 1, error);
    free(self.starts);
    return ok;
}

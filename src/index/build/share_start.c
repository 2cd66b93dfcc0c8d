/* The ranks pass along the shares, each of which applies its summary. The messages under way then
 * do the same: each share drops those that end in it, and adds its own that outlast it. */
#include "index/build/share_start.h"

#include "base/group/chain.h"
#include "index/build/change_builder.h"
#include "trace/scan.h"

#include <stdlib.h>
#include <string.h>

enum { MESSAGES_PER_REPORT = 1 << 16 };

typedef struct {
    const ShareInput *input;
    const RankSummary *summary;
    const TraceInfo *info;
    Nanos end;
    Scratch ranks_before;
    Scratch sent, modelled; /* CarriedMessage: the share's own that outlast it */
    Volume *lost;           /* by rank, up to its end */
} ShareGuess;

static bool pass_ranks(void *context, Parcel start, Scratch *end, Error *error) {
    ShareGuess *self = context;
    const TraceShare *share = self->input->share;
    RegionTree *regions = region_tree_new(self->info->rank_count, error);
    bool ok = regions && scratch_append(&self->ranks_before, start.bytes, start.size, error) &&
              share_take_ranks(share, &start, regions, error);
    if (ok) {
        RankCheckpoint ranks = region_tree_state(regions, trace_share_end(share).event, self->end);
        ok = rank_summary_apply(self->summary, self->input->ends, &ranks, error) &&
             share_put_ranks(&ranks, self->info->rank_count, end, error);
    }
    region_tree_free(regions);
    return ok;
}

static bool keep_if_carried(const ShareGuess *self, const CarriedMessage *message, Scratch *list,
                            Error *error) {
    if (carried_message_end(message) > self->end)
        return scratch_append(list, message, sizeof *message, error);
    if (message->receive == NANOS_NEVER)
        volume_add_message(&self->lost[message->departure.destination], message->departure.bytes);
    return true;
}

static bool add_if_carried(const ShareGuess *self, const Message *message, Scratch *list,
                           Error *error) {
    const ShareInput *input = self->input;
    if (!planner_selects(input->planner, self->info, message))
        return true;
    CarriedMessage carried = carried_message_of(input->model, input->planner, self->info, message);
    return keep_if_carried(self, &carried, list, error);
}

/* A flight is over by its receive. */
static bool list_sent(ShareGuess *self, Error *error) {
    const TraceShare *share = self->input->share;
    MessageReader *reader = message_reader_new(share->trace, error);
    bool ok = reader != NULL;
    for (MessageId id = trace_share_start(share).message; ok && id < trace_share_end(share).message;
         id++) {
        const Message *message = message_reader_get(reader, id, error);
        ok = message &&
             (message->receive <= self->end || add_if_carried(self, message, &self->sent, error));
        if (ok && id % MESSAGES_PER_REPORT == 0) {
            trace_release(share->trace);
            planner_release(self->input->planner);
            ok = progress_step(share->progress, "Indexing", 0, 1, error);
        }
    }
    message_reader_free(reader);
    return ok;
}

static bool follow_regions(Scan *scan, RegionTree *regions, uint32_t rank_count, Nanos until,
                           uint64_t end, Error *error) {
    enum { EVENTS_PER_RELEASE = 1 << 19 };
    for (const Event *event; scan->position < end && (event = scan_next(scan, until, error));) {
        if ((event->kind == EVENT_ENTER || event->kind == EVENT_LEAVE) &&
            !region_tree_apply(regions, rank_number(event->rank, rank_count), event, error))
            return false;
        if (scan->position % EVENTS_PER_RELEASE == 0)
            trace_release(scan->trace);
    }
    return !scan->failed;
}

/* A modelled message has the region that its sender is in at its send. If any outlasts the share,
 * finding that takes a pass over the share's events. */
static bool list_modelled(ShareGuess *self, Error *error) {
    const ShareInput *input = self->input;
    const TraceShare *share = input->share;
    RegionTree *regions = region_tree_new(self->info->rank_count, error);
    Scan scan = {share->trace, share->progress, "Modelling collectives",
                 trace_share_start(share).event};
    Parcel ranks = {self->ranks_before.bytes, self->ranks_before.size};
    bool ok = regions && share_take_ranks(share, &ranks, regions, error) &&
              region_tree_begin_segment(regions, error);
    for (size_t i = 0; ok && i < input->modelled_count; i++) {
        if (input->modelled[i].end <= self->end)
            continue;
        Message message = collectives_message(&input->modelled[i]);
        ok = follow_regions(&scan, regions, self->info->rank_count, message.send,
                            trace_share_end(share).event, error);
        message.region = region_tree_shown(regions)[message.source].name;
        ok = ok && add_if_carried(self, &message, &self->modelled, error);
    }
    region_tree_free(regions);
    return scan_end(&scan) && ok;
}

/* A modelled message is sent after the others of its time. */
static bool append_own(const ShareGuess *self, Scratch *out, Error *error) {
    const CarriedMessage *sent = self->sent.bytes, *modelled = self->modelled.bytes;
    size_t sent_left = self->sent.size / sizeof *sent;
    size_t modelled_left = self->modelled.size / sizeof *modelled;
    bool ok = true;
    while (ok && sent_left + modelled_left > 0) {
        bool is_sent = modelled_left == 0 || (sent_left > 0 && sent->send <= modelled->send);
        ok = scratch_append(out, is_sent ? sent++ : modelled++, sizeof *sent, error);
        *(is_sent ? &sent_left : &modelled_left) -= 1;
    }
    return ok;
}

static bool pass_messages(void *context, Parcel start, Scratch *end, Error *error) {
    const ShareGuess *self = context;
    size_t lost_size = ((size_t)self->info->rank_count + 1) * sizeof(Volume);
    const Volume *lost = start.size > 0 ? parcel_skip(&start, lost_size) : NULL;
    for (uint32_t rank = 0; lost && rank <= self->info->rank_count; rank++)
        volume_add(&self->lost[rank], lost[rank]);
    if (!scratch_resize(end, lost_size, error))
        return false;
    for (CarriedMessage message; start.size > 0;) {
        parcel_take(&start, &message, sizeof message);
        if (!keep_if_carried(self, &message, end, error))
            return false;
    }
    memcpy(end->bytes, self->lost, lost_size);
    return append_own(self, end, error);
}

bool share_guess_end(const ShareInput *input, const RankSummary *summary, Scratch *state,
                     Error *error) {
    const TraceShare *share = input->share;
    ShareGuess self = {input, summary, trace_info(share->trace), trace_share_end(share).time};
    Scratch carried = {0};
    uint32_t followed = share->holders - 1;
    self.lost = memory_new((size_t)self.info->rank_count + 1, sizeof *self.lost, error);
    bool ok = self.lost &&
              chain_run_in_turn(share->group, followed, state, pass_ranks, &self, error) &&
              (!summary || (list_sent(&self, error) && list_modelled(&self, error))) &&
              chain_run_in_turn(share->group, followed, &carried, pass_messages, &self, error) &&
              scratch_append(state, carried.bytes, carried.size, error);
    scratch_free(&self.ranks_before);
    scratch_free(&self.sent);
    scratch_free(&self.modelled);
    scratch_free(&carried);
    free(self.lost);
    return ok;
}

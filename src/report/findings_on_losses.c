#include "report/findings_on_losses.h"

#include "analysis/sums.h"
#include "base/minmax.h"
#include "report/wording.h"

#include <inttypes.h>

enum { MOST_NAMED = 4 };

/* The few ranks that stand out, the worst first. None stands out of many that are alike. */
typedef struct {
    Rank ranks[MOST_NAMED + 1];
    uint32_t count;
} Culprits;

/* "Rank 2", "Ranks 2 and 3", "Ranks 2, 3 and 7". */
static void lead_with_ranks(const Culprits *culprits, Remark *remark) {
    LEAD(remark, "Rank%s", number_plural(culprits->count));
    for (uint32_t i = 0; i < culprits->count; i++)
        LEAD(remark, "%s%s",
             i == 0                    ? " "
             : i + 1 < culprits->count ? ", "
                                       : " and ",
             words_of_datum(datum_rank(culprits->ranks[i])).text);
}

/* Those that are nearer the greatest computing time than the mean. */
static Culprits busy_ranks(const Efficiency *efficiency) {
    Culprits culprits = {0};
    for (uint32_t i = 0; i < LESSER(efficiency->busiest_count, MOST_NAMED + 1); i++)
        if (efficiency->busiest[i].compute - efficiency->mean_compute >=
            efficiency->most_compute - efficiency->busiest[i].compute)
            culprits.ranks[culprits.count++] = efficiency->busiest[i].rank;
    culprits.count = culprits.count > MOST_NAMED ? 0 : culprits.count;
    return culprits;
}

/* The fewest that cause most of the waiting, if they are no more than half of all. */
static Culprits late_ranks(const Study *study) {
    const WaitTotals *totals = &study->waits.totals;
    Culprits culprits = {0};
    double caused = 0;
    for (uint32_t i = 0; i < LESSER(totals->late_rank_count, MOST_NAMED); i++) {
        culprits.ranks[culprits.count++] = totals->late_ranks[i].rank;
        caused += (double)totals->late_ranks[i].lateness;
        if (caused >= 0.8 * (double)totals->lateness)
            return culprits.count <= GREATER(study->info->rank_count / 2, 1) ? culprits
                                                                             : (Culprits){0};
    }
    return (Culprits){0};
}

static void say_latest_rank(const Study *study, Remark *remark) {
    const WaitTotals *totals = &study->waits.totals;
    const LateRank *late = &totals->late_ranks[0];
    if (totals->late_rank_count == 0)
        return;
    SAY(remark, "The largest part of the waiting for other ranks, %s, goes back to rank %s",
        words_of_share(share_of((double)late->lateness, (double)totals->lateness)).text,
        words_of_datum(datum_rank(late->rank)).text);
    say_region(remark, datum_name(study->info->names, late->region));
    SAY(remark, ". ");
}

static void say_computing(const Efficiency *efficiency, Remark *remark) {
    SAY(remark, "Rank %" PRId32 " computes for %s, and the mean rank for %s. ",
        efficiency->busiest[0].rank, nanos_brief(efficiency->most_compute).text,
        nanos_brief(efficiency->mean_compute).text);
}

static void tell_imbalance(const Study *study, Remark *remark) {
    const Efficiency *efficiency = &study->top.totals.efficiency;
    Culprits busy = busy_ranks(efficiency);
    LEAD(remark, "The work is imbalanced: the load balance is %s.",
         words_of_share(efficiency->load_balance).text);
    if (busy.count > 0) {
        LEAD(remark, " ");
        lead_with_ranks(&busy, remark);
        LEAD(remark, " %s the most.", busy.count == 1 ? "has" : "have");
    }
    say_computing(efficiency, remark);
    if (study->waits.totals.late_ranks[0].region != NAME_NONE)
        say_latest_rank(study, remark);
    SAY(remark, "Spread the work more evenly.");
}

/* `role` is "sender" or "receiver". */
static void lead_with_late_ranks(const Study *study, const char *role, Remark *remark) {
    Culprits late = late_ranks(study);
    if (late.count == 0) {
        LEAD(remark, "Ranks wait for late %ss.", role);
        return;
    }
    lead_with_ranks(&late, remark);
    LEAD(remark, late.count == 1 ? " is a late %s." : " are late %ss.", role);
}

static void tell_late_senders(const Study *study, Remark *remark) {
    lead_with_late_ranks(study, "sender", remark);
    SAY(remark, "Receivers wait for messages that have not been sent yet. ");
    say_latest_rank(study, remark);
    if (study->top.totals.efficiency.known)
        say_computing(&study->top.totals.efficiency, remark);
    SAY(remark, "Send earlier, shorten the work before the send, or give the receivers work to do "
                "meanwhile.");
}

static void tell_late_receivers(const Study *study, Remark *remark) {
    lead_with_late_ranks(study, "receiver", remark);
    SAY(remark, "Sends are held until their receives are posted. ");
    say_latest_rank(study, remark);
    SAY(remark, "Post the receives earlier, as with MPI_Irecv before computing.");
}

static void tell_late_members(const Study *study, Remark *remark) {
    LEAD(remark, "Ranks take turns to be late to collectives.");
    SAY(remark, "Over the whole run they compute about equally, but not between one collective and "
                "the next. ");
    say_latest_rank(study, remark);
    SAY(remark, "Balance each step, or call collectives less often.");
}

static void tell_contention(const Study *study, Remark *remark) {
    const TopTotals *totals = &study->top.totals;
    const Contention *contention = &study->contention;
    const Model *model = study->model;
    LEAD(remark, "Contention: messages slow one another on shared channels%s.",
         model->topology_assumed ? " of the assumed cube" : "");
    if (contention_includes_transfers(study))
        SAY(remark, "The transfers themselves take another %s. ",
            value_brief(TYPE_TIME, study->losses.time[LOSS_TRANSFERS]).text);
    SAY(remark,
        "Of %s messages, %s took longer than they would have alone, by %s on average, and ranks "
        "waited %s in all for those delays. ",
        number_grouped((uint64_t)totals->messages).text,
        number_grouped((uint64_t)contention->slowed).text,
        nanos_brief(contention->delay / GREATER(contention->slowed, 1)).text,
        nanos_brief(contention->waited).text);
    say_worst_moment(study, remark);
    double mean = share_of((double)totals->hop_bytes, model->placement.network.channel_count);
    if ((double)totals->heaviest <= 1.25 * mean)
        SAY(remark, "All channels carry about as much, so this is a matter of timing: change the "
                    "order of the sends.");
    else
        SAY(remark,
            "One channel carries %s, against a mean of %s: try another placement, or spread "
            "the destinations.",
            number_bytes((double)totals->heaviest).text, number_bytes(mean).text);
}

static ShortText mean_size(const TopTotals *totals) {
    return number_bytes(share_of((double)totals->bytes, (double)totals->messages));
}

static void tell_small_messages(const Study *study, Remark *remark) {
    const TopTotals *totals = &study->top.totals;
    LEAD(remark, "Many small messages hold the run up.");
    SAY(remark,
        "There are %s, of %s on average, so their number costs the time and not their bytes. Pack "
        "them into fewer, larger ones.",
        number_grouped((uint64_t)totals->messages).text, mean_size(totals).text);
}

static void tell_transfers(const Study *study, Remark *remark) {
    const TopTotals *totals = &study->top.totals;
    LEAD(remark, "Ranks wait for their messages to be transferred.");
    SAY(remark, "That is time in sends, and in waits for messages that had been sent. There %s %s",
        totals->messages == 1 ? "is" : "are", number_grouped((uint64_t)totals->messages).text);
    if (trace_info_has_sizes(study->info))
        SAY(remark, ", of %s on average", mean_size(totals).text);
    Nanos wire = link_wire_time(index_flight_basis(study->index)->speed.bandwidth,
                                (uint64_t)totals->bytes / GREATER(study->info->rank_count, 1));
    if (trace_info_has_sizes(study->info) && (double)wire < study->losses.time[LOSS_TRANSFERS] / 10)
        SAY(remark,
            ". At the link speed a rank's bytes need only %s, so the time goes into calls and "
            "latency, or ranks share processors. Send fewer messages, or give each rank a core.",
            nanos_brief(wire).text);
    else
        SAY(remark, ". Send less, or compute while the messages travel.");
}

static void tell_collectives(const Study *study, Remark *remark) {
    const MissingCalls *calls = &study->top.totals.missing.by_kind[MISSING_COLLECTIVES];
    LEAD(remark, "Collectives take time of their own.");
    SAY(remark, "That is after their last member has entered. ");
    if (calls->calls > 0)
        SAY(remark, "The ranks make %s call%s. ", number_grouped((uint64_t)calls->calls).text,
            number_plural((uint64_t)calls->calls));
    SAY(remark, "Call them less often, or with less data.");
}

static void tell_io(const Study *study, Remark *remark) {
    (void)study;
    LEAD(remark, "Ranks spend time in I/O.");
    SAY(remark, "The profile shows in which calls.");
}

static void tell_unexplained(const Study *study, Remark *remark) {
    LEAD(remark, "Ranks wait for something that the trace does not show.");
    SAY(remark, "%s",
        study->info->flags & TRACE_NO_RECEIVES ? "The tracer recorded no receives."
        : study->model->filter ? "Waits for messages that the filter rejects are among these."
                               : "No message or collective of the trace ends these waits.");
}

void remark_on_loss(const Study *study, LossKind kind, Remark *remark) {
    static void (*const tellers[LOSS_COUNT])(const Study *study, Remark *remark) = {
        [LOSS_IMBALANCE] = tell_imbalance,
        [LOSS_LATE_SENDERS] = tell_late_senders,
        [LOSS_LATE_RECEIVERS] = tell_late_receivers,
        [LOSS_LATE_MEMBERS] = tell_late_members,
        [LOSS_CONTENTION] = tell_contention,
        [LOSS_SMALL_MESSAGES] = tell_small_messages,
        [LOSS_TRANSFERS] = tell_transfers,
        [LOSS_COLLECTIVES] = tell_collectives,
        [LOSS_IO] = tell_io,
        [LOSS_UNEXPLAINED] = tell_unexplained,
    };
    double time = study->losses.time[kind];
    SAY(remark, "This costs the mean rank %s, or %s of the run. ",
        value_brief(TYPE_TIME, time).text,
        words_of_share(share_of(time, (double)run_span_length(&study->waits.span))).text);
    tellers[kind](study, remark);
}

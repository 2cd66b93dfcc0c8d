#include "report/loss_findings.h"

#include "analysis/sums.h"
#include "report/network_words.h"

#include <inttypes.h>

/* Says " on “h1”", if ranks are grouped by named hosts. */
static void say_host_of(const Analyses *analyses, Rank rank, ReportFinding *finding) {
    const Placement *placement = &analyses->model->placement;
    if (rank >= 0 && datum_vertex(placement->network, placement->node_of[rank]).name)
        SAY(finding, " on %s", words_of_vertex(placement->network, placement->node_of[rank]).text);
}

/* If contention adds much to the transfers and to the run, the two are reported as one finding
 * about contention, since that is the part that can be avoided. */
static bool contention_includes_transfers(const Analyses *analyses) {
    const double *time = analyses->losses.time;
    return time[LOSS_CONTENTION] > time[LOSS_TRANSFERS] / 4 &&
           time[LOSS_CONTENTION] > analyses_span_length(analyses) / 20;
}

/* The few ranks that stand out, the worst first. It is empty if many ranks are alike. */
typedef struct {
    Rank ranks[MOST_RANKS_NAMED + 1];
    uint32_t count;
} NamedRanks;

/* "Rank 2", "Ranks 2 and 3", "Ranks 2, 3 and 7". */
static void lead_with_ranks(const NamedRanks *named, ReportFinding *finding) {
    LEAD(finding, "Rank%s", number_plural(named->count));
    for (uint32_t i = 0; i < named->count; i++)
        LEAD(finding, "%s%s",
             i == 0                 ? " "
             : i + 1 < named->count ? ", "
                                    : " and ",
             words_of_datum(datum_rank(named->ranks[i])).text);
}

/* The ranks whose computing time is nearer to the greatest than to the mean. */
static NamedRanks busy_ranks(const Efficiency *efficiency) {
    NamedRanks named = {0};
    for (uint32_t i = 0; i < LESSER(efficiency->busiest_count, MOST_RANKS_NAMED + 1); i++)
        if (efficiency->busiest[i].compute - efficiency->mean_compute >=
            efficiency->most_compute - efficiency->busiest[i].compute)
            named.ranks[named.count++] = efficiency->busiest[i].rank;
    named.count = named.count > MOST_RANKS_NAMED ? 0 : named.count;
    return named;
}

/* The fewest ranks that cause most of the waiting, if they are no more than half of all. */
static NamedRanks late_ranks(const Analyses *analyses) {
    const WaitTotals *totals = &analyses->waits.totals;
    NamedRanks named = {0};
    double caused = 0;
    for (uint32_t i = 0; i < LESSER(totals->late_rank_count, MOST_RANKS_NAMED); i++) {
        named.ranks[named.count++] = totals->late_ranks[i].rank;
        caused += (double)totals->late_ranks[i].lateness;
        if (caused >= 0.8 * (double)totals->lateness)
            return named.count <= GREATER(analyses->info->rank_count / 2, 1) ? named
                                                                             : (NamedRanks){0};
    }
    return (NamedRanks){0};
}

static void say_latest_rank(const Analyses *analyses, ReportFinding *finding) {
    const WaitTotals *totals = &analyses->waits.totals;
    const LateRank *late = &totals->late_ranks[0];
    if (totals->late_rank_count == 0)
        return;
    SAY(finding, "The largest part of the waiting for other ranks, %s, goes back to rank %s",
        words_of_share(share_of((double)late->lateness, (double)totals->lateness)).text,
        words_of_datum(datum_rank(late->rank)).text);
    say_host_of(analyses, late->rank, finding);
    finding_say_region(finding, datum_name(analyses->info->names, late->region));
    SAY(finding, ". ");
}

static void say_computing(const Efficiency *efficiency, ReportFinding *finding) {
    SAY(finding, "Rank %" PRId32 " computes for %s, and the mean rank for %s. ",
        efficiency->busiest[0].rank, nanos_brief(efficiency->most_compute).text,
        nanos_brief(efficiency->mean_compute).text);
}

static void describe_imbalance(const Analyses *analyses, ReportFinding *finding) {
    const Efficiency *efficiency = &analyses->top.totals.efficiency;
    NamedRanks busy = busy_ranks(efficiency);
    LEAD(finding, "The work is imbalanced: the load balance is %s.",
         words_of_share(efficiency->load_balance).text);
    if (busy.count > 0) {
        LEAD(finding, " ");
        lead_with_ranks(&busy, finding);
        LEAD(finding, " %s the most.", busy.count == 1 ? "has" : "have");
    }
    say_computing(efficiency, finding);
    if (analyses->waits.totals.late_ranks[0].region != NAME_NONE)
        say_latest_rank(analyses, finding);
    SAY(finding, "Spread the work more evenly.");
}

/* `role` is "sender" or "receiver". */
static void lead_with_late_ranks(const Analyses *analyses, const char *role,
                                 ReportFinding *finding) {
    NamedRanks late = late_ranks(analyses);
    if (late.count == 0) {
        LEAD(finding, "Ranks wait for late %ss.", role);
        return;
    }
    lead_with_ranks(&late, finding);
    LEAD(finding, late.count == 1 ? " is a late %s." : " are late %ss.", role);
}

static void describe_late_senders(const Analyses *analyses, ReportFinding *finding) {
    lead_with_late_ranks(analyses, "sender", finding);
    SAY(finding, "Receivers wait for messages that have not been sent yet. ");
    say_latest_rank(analyses, finding);
    if (analyses->top.totals.efficiency.known)
        say_computing(&analyses->top.totals.efficiency, finding);
    SAY(finding, "Send earlier, shorten the work before the send, or give the receivers work to do "
                 "meanwhile.");
}

static void describe_late_receivers(const Analyses *analyses, ReportFinding *finding) {
    lead_with_late_ranks(analyses, "receiver", finding);
    SAY(finding, "Sends are held until their receives are posted. ");
    say_latest_rank(analyses, finding);
    SAY(finding, "Post the receives earlier, as with MPI_Irecv before computing.");
}

static void describe_late_members(const Analyses *analyses, ReportFinding *finding) {
    LEAD(finding, "Ranks take turns to be late to collectives.");
    SAY(finding,
        "Over the whole run they compute about equally, but not between one collective and "
        "the next. ");
    say_latest_rank(analyses, finding);
    SAY(finding, "Balance each step, or call collectives less often.");
}

static void lead_with_limit(const Analyses *analyses, const char *topic, ReportFinding *finding) {
    LEAD(finding, "%s: ", topic);
    network_name_limit(analyses, finding->lead, sizeof finding->lead);
    LEAD(finding, ".");
}

static void describe_contention(const Analyses *analyses, ReportFinding *finding) {
    const TopTotals *totals = &analyses->top.totals;
    const Contention *contention = &analyses->contention;
    const Model *model = analyses->model;
    if (network_is_limit(analyses))
        lead_with_limit(analyses, "Contention", finding);
    else
        LEAD(finding, "Contention: messages slow one another on shared channels%s.",
             model->topology_assumed && !analyses_have_switches(analyses) ? " of the assumed cube"
                                                                          : "");
    if (contention_includes_transfers(analyses))
        SAY(finding, "The transfers themselves take another %s. ",
            value_brief(TYPE_TIME, analyses->losses.time[LOSS_TRANSFERS]).text);
    SAY(finding,
        "Of %s messages, %s took longer than they would have alone, by %s on average, and ranks "
        "waited %s in all for those delays. ",
        number_grouped((uint64_t)totals->messages).text,
        number_grouped((uint64_t)contention->slowed).text,
        nanos_brief(contention->delay / GREATER(contention->slowed, 1)).text,
        nanos_brief(contention->waited).text);
    finding_say_worst_moment(analyses, finding);
    double mean =
        share_of((double)totals->hop_bytes, analyses_have_switches(analyses)
                                                ? analyses->top.load.channels
                                                : model->placement.network->channel_count);
    if (network_is_limit(analyses))
        network_explain_limit(analyses, finding->text, sizeof finding->text);
    else if (model->topology_assumed && analyses_have_switches(analyses))
        SAY(finding, "No host's own link is full, so a link between switches may be the limit: "
                     "give the wiring with --topology.");
    else if ((double)totals->heaviest <= 1.25 * mean)
        SAY(finding, "All channels carry about as much, so this is a matter of timing: change the "
                     "order of the sends.");
    else
        SAY(finding,
            "One channel carries %s, against a mean of %s: try another placement, or spread "
            "the destinations.",
            number_bytes((double)totals->heaviest).text, number_bytes(mean).text);
}

static ShortText mean_size(const TopTotals *totals) {
    return number_bytes(share_of((double)totals->bytes, (double)totals->messages));
}

static void describe_small_messages(const Analyses *analyses, ReportFinding *finding) {
    const TopTotals *totals = &analyses->top.totals;
    LEAD(finding, "Many small messages hold the run up.");
    SAY(finding,
        "There are %s, of %s on average, so their number costs the time and not their bytes. Pack "
        "them into fewer, larger ones.",
        number_grouped((uint64_t)totals->messages).text, mean_size(totals).text);
}

static void describe_transfers(const Analyses *analyses, ReportFinding *finding) {
    const TopTotals *totals = &analyses->top.totals;
    bool names_limit = network_is_limit(analyses) && analyses->losses.time[LOSS_TRANSFERS] >
                                                         analyses->losses.time[LOSS_CONTENTION];
    if (names_limit)
        lead_with_limit(analyses, "Ranks wait for their messages to be transferred", finding);
    else
        LEAD(finding, "Ranks wait for their messages to be transferred.");
    SAY(finding, "That is time in sends, and in waits for messages that had been sent. There %s %s",
        totals->messages == 1 ? "is" : "are", number_grouped((uint64_t)totals->messages).text);
    if (trace_info_has_sizes(analyses->info))
        SAY(finding, ", of %s on average", mean_size(totals).text);
    if (names_limit) {
        SAY(finding, ". ");
        network_explain_limit(analyses, finding->text, sizeof finding->text);
        return;
    }
    Nanos wire = link_wire_time(index_flight_basis(analyses->index)->speed.bandwidth,
                                (uint64_t)totals->bytes / GREATER(analyses->info->rank_count, 1));
    if (trace_info_has_sizes(analyses->info) &&
        (double)wire < analyses->losses.time[LOSS_TRANSFERS] / 10)
        SAY(finding,
            ". At the link speed a rank's bytes need only %s, so the time goes into calls and "
            "latency, or ranks share processors. Send fewer messages, or give each rank a core.",
            nanos_brief(wire).text);
    else
        SAY(finding, ". Send less, or compute while the messages travel.");
}

static void describe_collectives(const Analyses *analyses, ReportFinding *finding) {
    const MissingCalls *calls = &analyses->top.totals.missing.by_kind[MISSING_COLLECTIVES];
    LEAD(finding, "Collectives take time of their own.");
    SAY(finding, "That is after their last member has entered. ");
    if (calls->calls > 0)
        SAY(finding, "The ranks make %s call%s. ", number_grouped((uint64_t)calls->calls).text,
            number_plural((uint64_t)calls->calls));
    SAY(finding, "Call them less often, or with less data.");
}

static void describe_io(const Analyses *analyses, ReportFinding *finding) {
    (void)analyses;
    LEAD(finding, "Ranks spend time in I/O.");
    SAY(finding, "The profile shows in which calls.");
}

static void describe_unexplained(const Analyses *analyses, ReportFinding *finding) {
    LEAD(finding, "Ranks wait for something that the trace does not show.");
    SAY(finding, "%s",
        analyses->info->flags & TRACE_NO_RECEIVES ? "The tracer recorded no receives."
        : analyses->model->filter ? "Waits for messages that the filter rejects are among these."
                                  : "No message or collective of the trace ends these waits.");
}

/* Names the cause, says how much time it costs and where, and what is usually done about it. */
static void report_loss(const Analyses *analyses, LossKind kind, ReportFinding *finding) {
    static void (*const describers[LOSS_COUNT])(const Analyses *analyses,
                                                ReportFinding *finding) = {
        [LOSS_IMBALANCE] = describe_imbalance,
        [LOSS_LATE_SENDERS] = describe_late_senders,
        [LOSS_LATE_RECEIVERS] = describe_late_receivers,
        [LOSS_LATE_MEMBERS] = describe_late_members,
        [LOSS_CONTENTION] = describe_contention,
        [LOSS_SMALL_MESSAGES] = describe_small_messages,
        [LOSS_TRANSFERS] = describe_transfers,
        [LOSS_COLLECTIVES] = describe_collectives,
        [LOSS_IO] = describe_io,
        [LOSS_UNEXPLAINED] = describe_unexplained,
    };
    double time = analyses->losses.time[kind];
    SAY(finding, "This costs the mean rank %s, or %s of the run. ",
        value_brief(TYPE_TIME, time).text,
        words_of_share(share_of(time, analyses_span_length(analyses))).text);
    describers[kind](analyses, finding);
}

/* For a run in which no single loss reaches `TROUBLE_SHARE`. */
static void report_sound_run(const Analyses *analyses, double lost, ReportFinding *finding) {
    const Efficiency *efficiency = &analyses->top.totals.efficiency;
    if (analyses->waits.totals.blocked_time == 0 && analyses->info->message_count > 0) {
        LEAD(finding, "The trace does not show what limits the run.");
        SAY(finding, "It does not record when ranks are blocked, so all their time looks like "
                     "computing.");
        return;
    }
    bool idles = analyses->shares[ACTIVITY_IDLE] > analyses->shares[ACTIVITY_COMPUTE];
    LEAD(finding, "%s",
         lost >= 2 * TROUBLE_SHARE   ? "No single cause holds the run up."
         : idles                     ? "Nothing holds the run up: ranks are mostly idle."
         : lost >= TROUBLE_SHARE / 2 ? "Computing limits the run."
                                     : "Nothing holds the run up: computing limits it.");
    SAY(finding, "Ranks compute for %s of their time.",
        words_of_share(analyses->shares[ACTIVITY_COMPUTE]).text);
    if (efficiency->known)
        SAY(finding, " The parallel efficiency is %s.",
            words_of_share(efficiency->parallel_efficiency).text);
}

size_t loss_findings_write(const Analyses *analyses, bool limit_is_named, ReportFinding *findings) {
    Losses remaining = analyses->losses;
    double span = analyses_span_length(analyses), lost = 0;
    if (contention_includes_transfers(analyses)) {
        remaining.time[LOSS_CONTENTION] += remaining.time[LOSS_TRANSFERS];
        remaining.time[LOSS_TRANSFERS] = 0;
    }
    for (size_t kind = 0; kind < LOSS_COUNT; kind++)
        lost += share_of(remaining.time[kind], span);
    for (size_t count = 0;; count++) {
        size_t worst = 0;
        for (size_t kind = 0; kind < LOSS_COUNT; kind++)
            worst = remaining.time[kind] > remaining.time[worst] ? kind : worst;
        double share = share_of(remaining.time[worst], span);
        if (count == 0 && share < TROUBLE_SHARE && !limit_is_named) {
            report_sound_run(analyses, lost, &findings[count]);
            continue;
        }
        if (share < NOTABLE_SHARE)
            return count;
        findings[count].is_trouble = share >= TROUBLE_SHARE;
        report_loss(analyses, (LossKind)worst, &findings[count]);
        remaining.time[worst] = 0;
    }
}

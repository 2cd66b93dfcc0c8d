#include "report/findings.h"

#include "analysis/sums.h"
#include "base/memory.h"
#include "flight/describe.h"
#include "network/fabric.h"
#include "report/network_words.h"

#include <inttypes.h>
#include <string.h>

#define SAY(finding, ...) text_append((finding)->text, sizeof(finding)->text, __VA_ARGS__)
#define LEAD(finding, ...) text_append((finding)->lead, sizeof(finding)->lead, __VA_ARGS__)

enum { MOST_NAME_BYTES = 120, MOST_RANKS_NAMED = 4, LONGEST_CHAIN = 8 };

/* The shares of the run above which a loss is marked as trouble, and is mentioned at all. */
static const double trouble_share = 0.1, notable_share = 0.02;

static ShortText words_of_datum(Datum datum) {
    ShortText buffer, text = {""};
    text_append(text.text, sizeof text.text, "%s", datum_brief(datum, &buffer));
    return text;
}

static ShortText words_of_cell(const Table *table, size_t row, const char *key) {
    return words_of_datum(table_get(table, row, key));
}

static ShortText words_of_share(double share) {
    return words_of_datum(datum_share(share, 1));
}

static double span_length(const Analyses *analyses) {
    return (double)run_span_length(&analyses->waits.span);
}

static bool has_switches(const Analyses *analyses) {
    return network_is_fabric(analyses->model->placement.network);
}

/* Says " on “h1”", if ranks are grouped by named hosts. */
static void say_host_of(const Analyses *analyses, Rank rank, ReportFinding *finding) {
    const Placement *placement = &analyses->model->placement;
    if (rank >= 0 && datum_vertex(placement->network, placement->node_of[rank]).name)
        SAY(finding, " on %s", words_of_vertex(placement->network, placement->node_of[rank]).text);
}

/* Says " in “name”", if the datum is a name. */
static void say_region(ReportFinding *finding, Datum region) {
    char name[MOST_NAME_BYTES] = "";
    if (region.type != DATUM_TEXT)
        return;
    text_append(name, sizeof name, "%s", region.text);
    SAY(finding, " in “%s%s”", name, strlen(name) < strlen(region.text) ? "…" : "");
}

/* Says when most messages were on one channel, if there were ever two. */
static void say_worst_moment(const Analyses *analyses, ReportFinding *finding) {
    const Table *moments = &analyses->top.tables[TOP_MOMENTS];
    if (moments->row_count == 0)
        return;
    const Network *network = analyses->model->placement.network;
    Datum all_from = table_get(moments, 0, "all_from"), all_to = table_get(moments, 0, "all_to");
    SAY(finding, "At %s, %s messages were in flight at once on %s",
        words_of_cell(moments, 0, "time").text, words_of_cell(moments, 0, "in_flight").text,
        words_of_channel(network, moments->links[0].target.channel).text);
    if (all_to.type != DATUM_NONE)
        SAY(finding, ", all bound for %s", words_of_vertex(network, (NodeId)all_to.whole).text);
    else if (all_from.type != DATUM_NONE)
        SAY(finding, ", all from %s", words_of_vertex(network, (NodeId)all_from.whole).text);
    SAY(finding, ". ");
}

/* If contention adds much to the transfers and to the run, the two are reported as one finding
 * about contention, since that is the part that can be avoided. */
static bool contention_includes_transfers(const Analyses *analyses) {
    const double *time = analyses->losses.time;
    return time[LOSS_CONTENTION] > time[LOSS_TRANSFERS] / 4 &&
           time[LOSS_CONTENTION] > span_length(analyses) / 20;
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
    say_region(finding, datum_name(analyses->info->names, late->region));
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
             model->topology_assumed && !has_switches(analyses) ? " of the assumed cube" : "");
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
    say_worst_moment(analyses, finding);
    double mean = share_of((double)totals->hop_bytes,
                           has_switches(analyses) ? analyses->top.load.channels
                                                  : model->placement.network->channel_count);
    if (network_is_limit(analyses))
        network_explain_limit(analyses, finding->text, sizeof finding->text);
    else if (model->topology_assumed && has_switches(analyses))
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
        words_of_share(share_of(time, span_length(analyses))).text);
    describers[kind](analyses, finding);
}

static void say_chain(const Table *blocked, ReportFinding *finding) {
    for (size_t row = 0; row < blocked->row_count; row++) {
        if (table_get(blocked, row, "waits_for").type == DATUM_NONE) {
            SAY(finding, "%s", row ? ", for whom the trace names nobody. " : "");
            return;
        }
        if (row == 0)
            SAY(finding, "Rank %s waits for ", words_of_cell(blocked, 0, "rank").text);
        ShortText awaited = words_of_cell(blocked, row, "waits_for");
        SAY(finding, "%srank %s", row ? ", which waits for " : "", awaited.text);
        if (row + 1 == LONGEST_CHAIN ||
            strcmp(awaited.text, words_of_cell(blocked, row + 1, "rank").text) != 0) {
            bool closes = strcmp(awaited.text, words_of_cell(blocked, 0, "rank").text) == 0;
            if (!closes)
                SAY(finding, ", which %s", table_get(blocked, row, "which").text);
            SAY(finding, ". ");
            return;
        }
    }
}

static bool report_blocking(const Analyses *analyses, ReportFinding *finding) {
    const WaitTotals *totals = &analyses->waits.totals;
    if (totals->blocked_ranks == 0)
        return false;
    finding->is_trouble = true;
    LEAD(finding, "%s",
         totals->cycle_ranks ? "The trace ends in a cycle of waiting." : "The trace ends blocked.");
    SAY(finding, "%s rank%s still blocked at the end. ", number_grouped(totals->blocked_ranks).text,
        totals->blocked_ranks == 1 ? " is" : "s are");
    const Table *cycles = &analyses->waits.tables[WAITS_CYCLES];
    if (cycles->row_count == 0 || table_get(cycles, 0, "ranks").whole <= MOST_RANKS_NAMED)
        say_chain(&analyses->waits.tables[WAITS_BLOCKED], finding);
    if (cycles->row_count > 0)
        SAY(finding, "%s cycle is %s. ", cycles->row_count + cycles->omitted > 1 ? "One" : "The",
            table_get(cycles, 0, "order").text);
    SAY(finding, "%s",
        totals->cycle_ranks ? "That is a deadlock, unless the trace was cut short."
                            : "The run may have hung, or been killed.");
    return true;
}

static double communicating(const Analyses *analyses) {
    const double *shares = analyses->shares;
    return shares[ACTIVITY_SEND] + shares[ACTIVITY_WAIT] + shares[ACTIVITY_COLLECTIVE];
}

/* For a run in which no single loss reaches `trouble_share`. */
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
         lost >= 2 * trouble_share   ? "No single cause holds the run up."
         : idles                     ? "Nothing holds the run up: ranks are mostly idle."
         : lost >= trouble_share / 2 ? "Computing limits the run."
                                     : "Nothing holds the run up: computing limits it.");
    SAY(finding, "Ranks compute for %s of their time.",
        words_of_share(analyses->shares[ACTIVITY_COMPUTE]).text);
    if (efficiency->known)
        SAY(finding, " The parallel efficiency is %s.",
            words_of_share(efficiency->parallel_efficiency).text);
}

/* Returns how many it wrote. */
static size_t report_losses(const Analyses *analyses, bool limit_is_named,
                            ReportFinding *findings) {
    Losses remaining = analyses->losses;
    double span = span_length(analyses), lost = 0;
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
        if (count == 0 && share < trouble_share && !limit_is_named) {
            report_sound_run(analyses, lost, &findings[count]);
            continue;
        }
        if (share < notable_share)
            return count;
        findings[count].is_trouble = share >= trouble_share;
        report_loss(analyses, (LossKind)worst, &findings[count]);
        remaining.time[worst] = 0;
    }
}

static bool report_time(const Analyses *analyses, ReportFinding *finding) {
    const Efficiency *efficiency = &analyses->top.totals.efficiency;
    if (communicating(analyses) == 0)
        return false;
    LEAD(finding, "Ranks spend %s of their time communicating.",
         words_of_share(communicating(analyses)).text);
    SAY(finding, "They are in calls that send for %s of it, and wait for %s.",
        words_of_share(analyses->shares[ACTIVITY_SEND] / communicating(analyses)).text,
        words_of_share(1 - analyses->shares[ACTIVITY_SEND] / communicating(analyses)).text);
    if (efficiency->known)
        SAY(finding,
            " The load balance is %s and the communication efficiency %s, which makes a parallel "
            "efficiency of %s.",
            words_of_share(efficiency->load_balance).text,
            words_of_share(efficiency->communication_efficiency).text,
            words_of_share(efficiency->parallel_efficiency).text);
    char set_apart[RUN_SPAN_TEXT_SIZE];
    run_span_describe(&efficiency->span, set_apart);
    SAY(finding, "%s%s", set_apart[0] ? " " : "", set_apart);
    return true;
}

/* If sharing cost enough, it has been reported among the losses already. */
static bool report_sharing(const Analyses *analyses, ReportFinding *finding) {
    const TopTotals *totals = &analyses->top.totals;
    double cost = share_of(analyses->losses.time[LOSS_CONTENTION], span_length(analyses));
    if (analyses->model->on_one_host && analyses->info->rank_count > 1) {
        LEAD(finding, "No network was used.");
        SAY(finding, "All ranks ran on one host.");
        if (totals->channels_used > 0 || !has_switches(analyses))
            SAY(finding, " The pictures and the tables of channels lay them on a %s as a what-if.",
                analyses->model->placement.network->title.text);
    } else if (totals->peak == 1) {
        LEAD(finding, "No message ever shares a channel.");
        SAY(finding, "At no time did any channel have two messages in flight at once.");
    } else if (totals->peak > 1 && cost < notable_share) {
        LEAD(finding, "Messages share channels, %s.",
             analyses->waits.totals.blocked_time > 0 ? "but ranks lose little by it"
                                                     : "at a cost that the trace does not show");
        say_worst_moment(analyses, finding);
        if (analyses->waits.totals.blocked_time > 0)
            SAY(finding, "Waiting for messages that were slowed takes %s of the run.",
                words_of_share(cost).text);
    }
    return finding->lead[0] != '\0';
}

static bool report_spread(const Analyses *analyses, ReportFinding *finding) {
    const TopTotals *totals = &analyses->top.totals;
    uint32_t channels = analyses->model->placement.network->channel_count;
    if (totals->channels_used < 2 || totals->hop_bytes == 0 || analyses->model->on_one_host ||
        has_switches(analyses))
        return false;
    double mean = (double)totals->hop_bytes / totals->channels_used;
    bool even = (double)totals->heaviest <= 1.25 * mean, all = totals->channels_used == channels;
    LEAD(finding, "The bytes are spread %s over the channels%s.", even ? "evenly" : "unevenly",
         all ? "" : " in use");
    SAY(finding,
        "Messages used %s of the %s channels, with routes of %s hop%s on average. The heaviest "
        "channel carried %s, against a mean of %s.",
        all ? "all" : number_grouped(totals->channels_used).text, number_grouped(channels).text,
        words_of_cell(&analyses->top.tables[TOP_TOTALS], 0, "mean_hops").text,
        totals->hops == totals->routed_messages ? "" : "s",
        number_bytes((double)totals->heaviest).text, number_bytes(mean).text);
    return true;
}

static bool report_levels(const Analyses *analyses, ReportFinding *finding) {
    const FullChannels *full = &analyses->top.load.full;
    if (full->count == 0 || analyses->model->on_one_host)
        return false;
    LEAD(finding, "No channel is fuller than %s, at %s of its capacity.",
         words_of_channel(analyses->model->placement.network, full->fullest).text,
         words_of_share(full->utilization).text);
    network_describe_levels(analyses, finding->text, sizeof finding->text);
    return true;
}

static bool report_hosts(const Analyses *analyses, ReportFinding *finding) {
    const TopTotals *totals = &analyses->top.totals;
    if (!has_switches(analyses) || totals->bytes == 0 || analyses->model->on_one_host)
        return false;
    LEAD(finding, "Of all bytes, %s stayed within hosts.",
         words_of_share(share_of((double)totals->local_bytes, (double)totals->bytes)).text);
    network_describe_hosts(analyses, finding->text, sizeof finding->text);
    return true;
}

static bool report_path(const Analyses *analyses, ReportFinding *finding) {
    const Table *parts = &analyses->waits.tables[WAITS_PATH];
    const Table *nodes = &analyses->waits.tables[WAITS_PATH_NODES];
    const Table *regions = &analyses->waits.tables[WAITS_PATH_REGIONS];
    if (parts->row_count == 0 || analyses->waits.totals.blocked_ranks > 0)
        return false;
    const char *part = table_get(parts, 0, "part").text;
    for (size_t i = 0; i < ACTIVITY_COUNT; i++)
        part = strcmp(part, activity_names[i]) == 0 ? activity_phrases[i] : part;
    LEAD(finding, "The critical path is %s %s.", words_of_cell(parts, 0, "share").text, part);
    SAY(finding,
        "This is the chain of work and messages that the end of the run waited for. Of its %s, %s "
        "is on rank %s",
        nanos_brief(analyses->waits.path.length).text, words_of_cell(nodes, 0, "share").text,
        words_of_cell(nodes, 0, "rank").text);
    if (table_get(regions, 0, "region").type == DATUM_TEXT) {
        SAY(finding, ", and %s is", words_of_cell(regions, 0, "share").text);
        say_region(finding, table_get(regions, 0, "region"));
    }
    SAY(finding, ".");
    return true;
}

static bool report_evidence(const Analyses *analyses, ReportFinding *finding) {
    const TraceInfo *info = analyses->info;
    const Model *model = analyses->model;
    size_t warnings = health_warning_count(&info->health);
    LEAD(finding, "What this rests on.");
    finding->is_footnote = true;
    SAY(finding, "%s",
        info->flags & TRACE_PREDICTED   ? "The run is predicted, by replaying a recorded one. "
        : info->flags & TRACE_GENERATED ? "The trace was generated, not recorded from a real run. "
                                        : "");
    if (analyses->top.totals.messages == 0)
        SAY(finding, "There are no messages%s. ",
            model->filter || model->cut ? " in the selection" : "");
    else if (has_switches(analyses))
        network_describe_routes(model, finding->text, sizeof finding->text);
    else
        SAY(finding, "Routes are inferred, by dimension order on the %s%s. ",
            model->placement.network->title.text,
            model->topology_assumed ? ", which is assumed because the trace names no network" : "");
    if (analyses->top.totals.messages > 0)
        SAY(finding, "The link speed is %s. Ends of flights: %s. ",
            describe_link_speed(index_flight_basis(analyses->index), model).text,
            describe_flight_ends(index_flight_basis(analyses->index)).text);
    double missing = 0;
    for (size_t kind = 0; kind < MISSING_KIND_COUNT; kind++)
        missing += analyses->top.totals.missing.by_kind[kind].share;
    if (info->collective_count > 0 && model->model_collectives)
        SAY(finding, "The traffic of collectives is modelled on %s. ",
            algorithm_choice_title(&model->algorithms));
    if (missing > 0)
        SAY(finding,
            "Collectives or one-sided calls whose traffic is missing from the channels take %s of "
            "the time. ",
            words_of_share(missing).text);
    if (info->flags & TRACE_CLOCKS_REPAIRED)
        SAY(finding, "Clocks were repaired, so times across ranks are inferred. ");
    if (warnings > 0)
        SAY(finding, "The trace has %zu warning%s, under Health.", warnings,
            number_plural(warnings));
    return finding->text[0] != '\0';
}

size_t findings_write(const Analyses *analyses, ReportFinding findings[MOST_REPORT_FINDINGS]) {
    static bool (*const background[])(const Analyses *analyses, ReportFinding *finding) = {
        report_time,  report_sharing, report_spread,   report_levels,
        report_hosts, report_path,    report_evidence,
    };
    _Static_assert(1 + LOSS_COUNT + COUNT_OF(background) <= MOST_REPORT_FINDINGS,
                   "each needs room");
    memset(findings, 0, MOST_REPORT_FINDINGS * sizeof *findings);
    size_t count = report_blocking(analyses, &findings[0]);
    count += report_losses(analyses, count > 0, &findings[count]);
    for (size_t i = 0; i < COUNT_OF(background); i++) {
        findings[count] = (ReportFinding){0};
        count += background[i](analyses, &findings[count]);
    }
    return count;
}

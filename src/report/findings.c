#include "report/findings.h"

#include "analysis/sums.h"
#include "base/memory.h"
#include "flight/describe.h"

#include <inttypes.h>
#include <string.h>

#define SAY(remark, ...) text_append((remark)->text, sizeof(remark)->text, __VA_ARGS__)
#define LEAD(remark, ...) text_append((remark)->lead, sizeof(remark)->lead, __VA_ARGS__)

enum { MOST_NAME_BYTES = 120, MOST_RANKS_NAMED = 4, LONGEST_CHAIN = 8 };

/* Shares of the run from which a loss is trouble, and worth a mention. */
static const double much = 0.1, notable = 0.02;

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

static double span_length(const Study *study) {
    return (double)run_span_length(&study->waits.span);
}

/* Says " in “name”", if the datum is a name. */
static void say_region(Remark *remark, Datum region) {
    char name[MOST_NAME_BYTES] = "";
    if (region.type != DATUM_TEXT)
        return;
    text_append(name, sizeof name, "%s", region.text);
    SAY(remark, " in “%s%s”", name, strlen(name) < strlen(region.text) ? "…" : "");
}

/* Says when most messages were on one channel, if there were ever two. */
static void say_worst_moment(const Study *study, Remark *remark) {
    const Table *moments = &study->top.tables[TOP_MOMENTS];
    if (moments->row_count == 0)
        return;
    SAY(remark, "At %s, %s messages were in flight at once on the channel from node %s to node %s",
        words_of_cell(moments, 0, "time").text, words_of_cell(moments, 0, "in_flight").text,
        words_of_cell(moments, 0, "from").text, words_of_cell(moments, 0, "to").text);
    if (table_get(moments, 0, "all_to").type != DATUM_NONE)
        SAY(remark, ", all bound for node %s", words_of_cell(moments, 0, "all_to").text);
    else if (table_get(moments, 0, "all_from").type != DATUM_NONE)
        SAY(remark, ", all from node %s", words_of_cell(moments, 0, "all_from").text);
    SAY(remark, ". ");
}

/* Where contention adds much to the transfers and to the run, the two are one finding, since it is
 * the part that can be avoided. */
static bool contention_includes_transfers(const Study *study) {
    const double *time = study->losses.time;
    return time[LOSS_CONTENTION] > time[LOSS_TRANSFERS] / 4 &&
           time[LOSS_CONTENTION] > span_length(study) / 20;
}

/* The few ranks that stand out, the worst first. None stands out of many that are alike. */
typedef struct {
    Rank ranks[MOST_RANKS_NAMED + 1];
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
    for (uint32_t i = 0; i < LESSER(efficiency->busiest_count, MOST_RANKS_NAMED + 1); i++)
        if (efficiency->busiest[i].compute - efficiency->mean_compute >=
            efficiency->most_compute - efficiency->busiest[i].compute)
            culprits.ranks[culprits.count++] = efficiency->busiest[i].rank;
    culprits.count = culprits.count > MOST_RANKS_NAMED ? 0 : culprits.count;
    return culprits;
}

/* The fewest that cause most of the waiting, if they are no more than half of all. */
static Culprits late_ranks(const Study *study) {
    const WaitTotals *totals = &study->waits.totals;
    Culprits culprits = {0};
    double caused = 0;
    for (uint32_t i = 0; i < LESSER(totals->late_rank_count, MOST_RANKS_NAMED); i++) {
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

/* Names the cause, says how much time it costs and where, and what is usually done about it. */
static void remark_on_loss(const Study *study, LossKind kind, Remark *remark) {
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
        value_brief(TYPE_TIME, time).text, words_of_share(share_of(time, span_length(study))).text);
    tellers[kind](study, remark);
}

static void say_chain(const Table *blocked, Remark *remark) {
    for (size_t row = 0; row < blocked->row_count; row++) {
        if (table_get(blocked, row, "waits_for").type == DATUM_NONE) {
            SAY(remark, "%s", row ? ", for whom the trace names nobody. " : "");
            return;
        }
        if (row == 0)
            SAY(remark, "Rank %s waits for ", words_of_cell(blocked, 0, "rank").text);
        ShortText awaited = words_of_cell(blocked, row, "waits_for");
        SAY(remark, "%srank %s", row ? ", which waits for " : "", awaited.text);
        if (row + 1 == LONGEST_CHAIN ||
            strcmp(awaited.text, words_of_cell(blocked, row + 1, "rank").text) != 0) {
            bool closes = strcmp(awaited.text, words_of_cell(blocked, 0, "rank").text) == 0;
            if (!closes)
                SAY(remark, ", which %s", table_get(blocked, row, "which").text);
            SAY(remark, ". ");
            return;
        }
    }
}

static bool remark_on_blocking(const Study *study, Remark *remark) {
    const WaitTotals *totals = &study->waits.totals;
    if (totals->blocked_ranks == 0)
        return false;
    remark->is_trouble = true;
    LEAD(remark, "%s",
         totals->cycle_ranks ? "The trace ends in a cycle of waiting." : "The trace ends blocked.");
    SAY(remark, "%s rank%s still blocked at the end. ", number_grouped(totals->blocked_ranks).text,
        totals->blocked_ranks == 1 ? " is" : "s are");
    say_chain(&study->waits.tables[WAITS_BLOCKED], remark);
    SAY(remark, "%s",
        totals->cycle_ranks ? "That is a deadlock, unless the trace was cut short."
                            : "The run may have hung, or been killed.");
    return true;
}

static double communicating(const Study *study) {
    const double *shares = study->shares;
    return shares[ACTIVITY_SEND] + shares[ACTIVITY_WAIT] + shares[ACTIVITY_COLLECTIVE];
}

/* For a run with no loss that is much. */
static void remark_on_sound_run(const Study *study, double lost, Remark *remark) {
    const Efficiency *efficiency = &study->top.totals.efficiency;
    if (study->waits.totals.blocked_time == 0 && study->info->message_count > 0) {
        LEAD(remark, "The trace does not show what limits the run.");
        SAY(remark, "It does not record when ranks are blocked, so all their time looks like "
                    "computing.");
        return;
    }
    bool idles = study->shares[ACTIVITY_IDLE] > study->shares[ACTIVITY_COMPUTE];
    LEAD(remark, "%s",
         lost >= 2 * much   ? "No single cause holds the run up."
         : idles            ? "Nothing holds the run up: ranks are mostly idle."
         : lost >= much / 2 ? "Computing limits the run."
                            : "Nothing holds the run up: computing limits it.");
    SAY(remark, "Ranks compute for %s of their time.",
        words_of_share(study->shares[ACTIVITY_COMPUTE]).text);
    if (efficiency->known)
        SAY(remark, " The parallel efficiency is %s.",
            words_of_share(efficiency->parallel_efficiency).text);
}

/* Returns how many it wrote. */
static size_t remark_on_losses(const Study *study, bool limit_is_named, Remark *remarks) {
    Losses stakes = study->losses;
    double span = span_length(study), lost = 0;
    if (contention_includes_transfers(study)) {
        stakes.time[LOSS_CONTENTION] += stakes.time[LOSS_TRANSFERS];
        stakes.time[LOSS_TRANSFERS] = 0;
    }
    for (size_t kind = 0; kind < LOSS_COUNT; kind++)
        lost += share_of(stakes.time[kind], span);
    for (size_t count = 0;; count++) {
        size_t worst = 0;
        for (size_t kind = 0; kind < LOSS_COUNT; kind++)
            worst = stakes.time[kind] > stakes.time[worst] ? kind : worst;
        double share = share_of(stakes.time[worst], span);
        if (count == 0 && share < much && !limit_is_named) {
            remark_on_sound_run(study, lost, &remarks[count]);
            continue;
        }
        if (share < notable)
            return count;
        remarks[count].is_trouble = share >= much;
        remark_on_loss(study, (LossKind)worst, &remarks[count]);
        stakes.time[worst] = 0;
    }
}

static bool remark_on_time(const Study *study, Remark *remark) {
    const Efficiency *efficiency = &study->top.totals.efficiency;
    if (communicating(study) == 0)
        return false;
    LEAD(remark, "Ranks spend %s of their time communicating.",
         words_of_share(communicating(study)).text);
    SAY(remark, "They are in calls that send for %s of it, and wait for %s.",
        words_of_share(study->shares[ACTIVITY_SEND] / communicating(study)).text,
        words_of_share(1 - study->shares[ACTIVITY_SEND] / communicating(study)).text);
    if (efficiency->known)
        SAY(remark,
            " The load balance is %s and the communication efficiency %s, which makes a parallel "
            "efficiency of %s.",
            words_of_share(efficiency->load_balance).text,
            words_of_share(efficiency->communication_efficiency).text,
            words_of_share(efficiency->parallel_efficiency).text);
    char set_apart[RUN_SPAN_TEXT_SIZE];
    run_span_describe(&efficiency->span, set_apart);
    SAY(remark, "%s%s", set_apart[0] ? " " : "", set_apart);
    return true;
}

/* Where sharing cost enough, it is among the losses. */
static bool remark_on_sharing(const Study *study, Remark *remark) {
    const TopTotals *totals = &study->top.totals;
    double cost = share_of(study->losses.time[LOSS_CONTENTION], span_length(study));
    if (study->model->on_one_host && study->info->rank_count > 1) {
        LEAD(remark, "No network was used.");
        SAY(remark,
            "All ranks ran on one host. The pictures and the tables of channels lay them on a %s "
            "as a what-if.",
            network_title(&study->model->placement.network).text);
    } else if (totals->peak == 1) {
        LEAD(remark, "No message ever shares a channel.");
        SAY(remark, "At no time did any channel have two messages in flight at once.");
    } else if (totals->peak > 1 && cost < notable) {
        LEAD(remark, "Messages share channels, %s.",
             study->waits.totals.blocked_time > 0 ? "but ranks lose little by it"
                                                  : "at a cost that the trace does not show");
        say_worst_moment(study, remark);
        if (study->waits.totals.blocked_time > 0)
            SAY(remark, "Waiting for messages that were slowed takes %s of the run.",
                words_of_share(cost).text);
    }
    return remark->lead[0] != '\0';
}

static bool remark_on_spread(const Study *study, Remark *remark) {
    const TopTotals *totals = &study->top.totals;
    uint32_t channels = study->model->placement.network.channel_count;
    if (totals->channels_used < 2 || totals->hop_bytes == 0 || study->model->on_one_host)
        return false;
    double mean = (double)totals->hop_bytes / totals->channels_used;
    bool even = (double)totals->heaviest <= 1.25 * mean, all = totals->channels_used == channels;
    LEAD(remark, "The bytes are spread %s over the channels%s.", even ? "evenly" : "unevenly",
         all ? "" : " in use");
    SAY(remark,
        "Messages used %s of the %s channels, with routes of %s hop%s on average. The heaviest "
        "channel carried %s, against a mean of %s.",
        all ? "all" : number_grouped(totals->channels_used).text, number_grouped(channels).text,
        words_of_cell(&study->top.tables[TOP_TOTALS], 0, "mean_hops").text,
        totals->hops == totals->routed_messages ? "" : "s",
        number_bytes((double)totals->heaviest).text, number_bytes(mean).text);
    return true;
}

static bool remark_on_path(const Study *study, Remark *remark) {
    const Table *parts = &study->waits.tables[WAITS_PATH];
    const Table *nodes = &study->waits.tables[WAITS_PATH_NODES];
    const Table *regions = &study->waits.tables[WAITS_PATH_REGIONS];
    if (parts->row_count == 0 || study->waits.totals.blocked_ranks > 0)
        return false;
    const char *part = table_get(parts, 0, "part").text;
    for (size_t i = 0; i < ACTIVITY_COUNT; i++)
        part = strcmp(part, activity_names[i]) == 0 ? activity_doings[i] : part;
    LEAD(remark, "The critical path is %s %s.", words_of_cell(parts, 0, "share").text, part);
    SAY(remark,
        "This is the chain of work and messages that the end of the run waited for. Of its %s, %s "
        "is on rank %s",
        nanos_brief(study->waits.path.length).text, words_of_cell(nodes, 0, "share").text,
        words_of_cell(nodes, 0, "rank").text);
    if (table_get(regions, 0, "region").type == DATUM_TEXT) {
        SAY(remark, ", and %s is", words_of_cell(regions, 0, "share").text);
        say_region(remark, table_get(regions, 0, "region"));
    }
    SAY(remark, ".");
    return true;
}

static bool remark_on_evidence(const Study *study, Remark *remark) {
    const TraceInfo *info = study->info;
    const Model *model = study->model;
    size_t warnings = health_warning_count(&info->health);
    LEAD(remark, "What this rests on.");
    SAY(remark, "%s",
        info->flags & TRACE_GENERATED ? "The trace was generated, not recorded from a real run. "
                                      : "");
    if (study->top.totals.messages == 0)
        SAY(remark, "There are no messages%s. ",
            model->filter || model->cut ? " in the selection" : "");
    else
        SAY(remark, "Routes are inferred, by dimension order on the %s%s. ",
            network_title(&model->placement.network).text,
            model->topology_assumed ? ", which is assumed because the trace names no network" : "");
    if (study->top.totals.messages > 0)
        SAY(remark, "The link speed is %s. Ends of flights: %s. ",
            describe_link_speed(index_flight_basis(study->index), model).text,
            describe_flight_ends(index_flight_basis(study->index)).text);
    double missing = 0;
    for (size_t kind = 0; kind < MISSING_KIND_COUNT; kind++)
        missing += study->top.totals.missing.by_kind[kind].share;
    if (info->collective_count > 0 && model->model_collectives)
        SAY(remark, "The traffic of collectives is modelled on textbook algorithms. ");
    if (missing > 0)
        SAY(remark,
            "Collectives or one-sided calls whose traffic is missing from the channels take %s of "
            "the time%s. ",
            words_of_share(missing).text,
            model->model_collectives ? "" : "; --collectives model infers that of most");
    if (info->flags & TRACE_CLOCKS_REPAIRED)
        SAY(remark, "Clocks were repaired, so times across ranks are inferred. ");
    if (warnings > 0)
        SAY(remark, "The trace has %zu warning%s, under Health.", warnings,
            number_plural(warnings));
    return remark->text[0] != '\0';
}

size_t study_remarks(const Study *study, Remark remarks[STUDY_MOST_REMARKS]) {
    static bool (*const background[])(const Study *study, Remark *remark) = {
        remark_on_time, remark_on_sharing, remark_on_spread, remark_on_path, remark_on_evidence,
    };
    _Static_assert(1 + LOSS_COUNT + COUNT_OF(background) <= STUDY_MOST_REMARKS, "each needs room");
    memset(remarks, 0, STUDY_MOST_REMARKS * sizeof *remarks);
    size_t count = remark_on_blocking(study, &remarks[0]);
    count += remark_on_losses(study, count > 0, &remarks[count]);
    for (size_t i = 0; i < COUNT_OF(background); i++) {
        remarks[count] = (Remark){0};
        count += background[i](study, &remarks[count]);
    }
    return count;
}

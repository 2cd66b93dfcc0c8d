#include "report/findings.h"

#include "analysis/sums.h"
#include "base/memory.h"
#include "flight/describe.h"
#include "report/findings_on_losses.h"
#include "report/wording.h"

#include <string.h>

enum { MOST_RANKS_NAMED = 8 };

/* Shares of the run from which a loss is trouble, and worth a mention. */
static const double much = 0.1, notable = 0.02;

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
        if (row + 1 == MOST_RANKS_NAMED ||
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
    double span = (double)run_span_length(&study->waits.span), lost = 0;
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
    double cost =
        share_of(study->losses.time[LOSS_CONTENTION], (double)run_span_length(&study->waits.span));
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

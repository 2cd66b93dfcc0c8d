/* The findings. Each states what was measured, and names a cause only where the trace shows it. */
#include "report/study.h"

#include "analysis/sums.h"
#include "base/memory.h"

#include <math.h>
#include <string.h>

#define SAY(remark, ...) text_append((remark)->text, sizeof(remark)->text, __VA_ARGS__)
#define LEAD(remark, ...) text_append((remark)->lead, sizeof(remark)->lead, __VA_ARGS__)

enum { MOST_RANKS_NAMED = 8, MOST_NAME_BYTES = 120, LEAST_CROWD = 6 };

/* Shares from which something is much, and worth a mention. */
static const double much = 0.25, notable = 0.05;

static ShortText brief(Datum datum) {
    ShortText buffer, text = {""};
    text_append(text.text, sizeof text.text, "%s", datum_brief(datum, &buffer));
    return text;
}

static ShortText cell(const Table *table, size_t row, const char *key) {
    return brief(table_get(table, row, key));
}

static ShortText percent(double share) {
    return brief(datum_share(share, 1));
}

static void say_region(Remark *remark, Datum region) {
    char name[MOST_NAME_BYTES] = "";
    if (region.type != DATUM_TEXT)
        return;
    text_append(name, sizeof name, "%s", region.text);
    SAY(remark, " in “%s%s”", name, strlen(name) < strlen(region.text) ? "…" : "");
}

static void say_chain(const Table *blocked, Remark *remark) {
    for (size_t row = 0; row < blocked->row_count; row++) {
        if (table_get(blocked, row, "waits_for").type == DATUM_NONE) {
            SAY(remark, "%s", row ? ", for whom the trace names nobody. " : "");
            return;
        }
        if (row == 0)
            SAY(remark, "Rank %s waits for ", cell(blocked, 0, "rank").text);
        ShortText awaited = cell(blocked, row, "waits_for");
        SAY(remark, "%srank %s", row ? ", which waits for " : "", awaited.text);
        if (row + 1 == MOST_RANKS_NAMED ||
            strcmp(awaited.text, cell(blocked, row + 1, "rank").text) != 0) {
            bool closes = strcmp(awaited.text, cell(blocked, 0, "rank").text) == 0;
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

static void say_worst_moment(const Table *moments, Remark *remark) {
    SAY(remark, "At %s, %s messages were in flight at once on the channel from node %s to node %s",
        cell(moments, 0, "time").text, cell(moments, 0, "in_flight").text,
        cell(moments, 0, "from").text, cell(moments, 0, "to").text);
    if (table_get(moments, 0, "all_to").type != DATUM_NONE)
        SAY(remark, ", all bound for node %s", cell(moments, 0, "all_to").text);
    else if (table_get(moments, 0, "all_from").type != DATUM_NONE)
        SAY(remark, ", all from node %s", cell(moments, 0, "all_from").text);
    SAY(remark, ". ");
}

static double communicating(const Study *study) {
    const double *shares = study->shares;
    return shares[ACTIVITY_SEND] + shares[ACTIVITY_WAIT] + shares[ACTIVITY_COLLECTIVE];
}

/* With no arrivals, the flights to ranks that are busy computing may be mostly time in a queue. */
static bool flights_are_telling(const Study *study) {
    return study->info->arrival_count == study->info->message_count || communicating(study) >= much;
}

static bool is_crowded(const Study *study) {
    const TopTotals *totals = &study->top.totals;
    return totals->peak >= LEAST_CROWD && flights_are_telling(study) &&
           share_of((double)totals->shared_time, (double)totals->channel_time) >= much;
}

static bool remark_on_sharing(const Study *study, Remark *remark) {
    const TopTotals *totals = &study->top.totals;
    double shared = share_of((double)totals->shared_time, (double)totals->channel_time);
    if (totals->peak == 0)
        return false;
    if (totals->peak == 1) {
        LEAD(remark, "No message ever shares a channel.");
        SAY(remark, "At no time did any channel have two messages in flight at once.");
        return true;
    }
    remark->is_trouble = is_crowded(study);
    if (remark->is_trouble)
        LEAD(remark, "Messages crowd the channels.");
    else
        LEAD(remark, "Messages %s share a channel.",
             shared >= much      ? "often"
             : shared >= notable ? "sometimes"
                                 : "seldom");
    say_worst_moment(&study->top.tables[TOP_MOMENTS], remark);
    SAY(remark,
        "Over the run, %s of the time that messages spent on channels was spent beside other "
        "messages.",
        percent(shared).text);
    return true;
}

static ShortText factor(double ratio) {
    return ratio < 10 || ratio > 1e15 ? number_significant(ratio, 2)
                                      : number_grouped((uint64_t)llround(ratio));
}

/* Flights can be set against one another only if the messages are of one size. */
static bool remark_on_flights(const Study *study, Remark *remark) {
    const TopTotals *totals = &study->top.totals;
    if (!flights_are_telling(study) || totals->routed_messages < 2 || totals->quickest == 0 ||
        totals->smallest != totals->largest || study->model->model_flights ||
        study->info->flags & (TRACE_NO_SIZES | TRACE_NO_RECEIVES) ||
        study->info->health.unmatched_sends > 0 || study->info->health.matched == 0)
        return false;
    Nanos mean = totals->flight_time / totals->routed_messages;
    double usual = share_of((double)mean, (double)totals->quickest),
           worst = share_of((double)totals->slowest, (double)totals->quickest);
    remark->is_trouble = worst >= 3 && is_crowded(study);
    if (usual >= 3)
        LEAD(remark, "On average a message takes %s times as long as the quickest.",
             factor(usual).text);
    else if (worst >= 1.25)
        LEAD(remark, "The slowest message takes %s times as long as the quickest.",
             factor(worst).text);
    else
        LEAD(remark, "All messages take about the same time.");
    SAY(remark,
        "Every message on the network holds %s. The quickest took %s, the mean is %s, and the "
        "slowest took %s.",
        number_bytes((double)totals->largest).text, nanos_brief(totals->quickest).text,
        nanos_brief(mean).text, nanos_brief(totals->slowest).text);
    return true;
}

static bool remark_on_spread(const Study *study, Remark *remark) {
    const TopTotals *totals = &study->top.totals;
    uint32_t channels = study->model->placement.network.channel_count;
    if (totals->channels_used < 2 || totals->hop_bytes == 0)
        return false;
    double mean = (double)totals->hop_bytes / totals->channels_used;
    bool even = (double)totals->heaviest <= 1.25 * mean, all = totals->channels_used == channels;
    LEAD(remark, "The bytes are spread %s over the channels%s.", even ? "evenly" : "unevenly",
         all ? "" : " in use");
    SAY(remark,
        "Messages used %s of the %s channels, with routes of %s hop%s on average. The heaviest "
        "channel carried %s, against a mean of %s.",
        all ? "all" : number_grouped(totals->channels_used).text, number_grouped(channels).text,
        cell(&study->top.tables[TOP_TOTALS], 0, "mean_hops").text,
        totals->hops == totals->routed_messages ? "" : "s",
        number_bytes((double)totals->heaviest).text, number_bytes(mean).text);
    if (even && all && is_crowded(study))
        SAY(remark, " So the crowding is a matter of timing, not of one overused link: look at the "
                    "order of the sends.");
    return true;
}

static WaitKind commonest_kind(const WaitTotals *totals) {
    size_t most = 0;
    for (size_t kind = 1; kind < WAIT_KIND_COUNT; kind++)
        most = totals->by_kind[kind] > totals->by_kind[most] ? kind : most;
    return (WaitKind)most;
}

static void say_culprit(const Table *causes, WaitKind kind, Remark *remark) {
    for (size_t row = 0; row < causes->row_count; row++) {
        if (strcmp(table_get(causes, row, "kind").text, wait_kind_names[kind]) != 0)
            continue;
        SAY(remark, " The largest part of that, %s, goes back to node %s",
            cell(causes, row, "time").text, cell(causes, row, "node").text);
        say_region(remark, table_get(causes, row, "region"));
        SAY(remark, ".");
        return;
    }
}

static bool remark_on_waits(const Study *study, Remark *remark) {
    static const char *const reasons[WAIT_KIND_COUNT] = {
        [WAIT_LATE_SENDER] = "for messages that had not been sent yet",
        [WAIT_IN_TRANSIT] = "for messages that were already on their way",
        [WAIT_LATE_RECEIVER] = "for receivers that were not ready",
        [WAIT_LATE_MEMBER] = "in collectives, for members that had not come yet",
        [WAIT_IN_COLLECTIVE] = "for collectives to finish once their members had come",
        [WAIT_RECEIVING] = "the cost of receiving messages that had already arrived",
        [WAIT_BLOCKED] = "for something that never came",
        [WAIT_UNEXPLAINED] = "for something that the trace does not show",
    };
    const WaitTotals *totals = &study->waits.totals;
    if (communicating(study) == 0)
        return false;
    double waiting = study->shares[ACTIVITY_WAIT] + study->shares[ACTIVITY_COLLECTIVE];
    LEAD(remark, "Ranks spend %s of their time communicating.", percent(communicating(study)).text);
    SAY(remark, "They are in calls that send for %s of it, and wait for %s.",
        percent(study->shares[ACTIVITY_SEND] / communicating(study)).text,
        percent(waiting / communicating(study)).text);
    if (totals->wait_time == 0)
        return true;
    WaitKind kind = commonest_kind(totals);
    SAY(remark, " Of the waiting, %s is %s.",
        percent(share_of((double)totals->by_kind[kind], (double)totals->wait_time)).text,
        reasons[kind]);
    if (kind == WAIT_LATE_SENDER || kind == WAIT_LATE_RECEIVER || kind == WAIT_LATE_MEMBER) {
        remark->is_trouble = waiting >= much;
        say_culprit(&study->waits.tables[WAITS_CAUSES], kind, remark);
    }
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
    LEAD(remark, "The critical path is %s %s.", cell(parts, 0, "share").text, part);
    SAY(remark,
        "This is the chain of work and messages that the end of the run waited for. Of its %s, %s "
        "is on node %s",
        nanos_brief(study->waits.totals.path_time).text, cell(nodes, 0, "share").text,
        cell(nodes, 0, "node").text);
    if (table_get(regions, 0, "region").type == DATUM_TEXT) {
        SAY(remark, ", and %s is", cell(regions, 0, "share").text);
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
    if (info->arrival_count < info->message_count)
        SAY(remark, "%s",
            model->model_flights || info->flags & TRACE_NO_RECEIVES
                ? "Flight times come from the machine's costs where the trace has no arrival. "
                : "Where the trace has no arrival, a message counts as in flight until it is "
                  "received, even if it lay in a queue. ");
    if (info->collective_count > 0)
        SAY(remark, "The traffic of collectives is %s. ",
            model->model_collectives ? "modelled on textbook algorithms"
                                     : "hidden; --collectives model infers it");
    if (info->flags & TRACE_CLOCKS_REPAIRED)
        SAY(remark, "Clocks were repaired, so times across ranks are inferred. ");
    if (warnings > 0)
        SAY(remark, "The trace has %zu warning%s, under Health.", warnings,
            number_plural(warnings));
    return remark->text[0] != '\0';
}

size_t study_remarks(const Study *study, Remark remarks[STUDY_MOST_REMARKS]) {
    static bool (*const remarkers[])(const Study *study, Remark *remark) = {
        remark_on_blocking, remark_on_sharing, remark_on_flights,  remark_on_spread,
        remark_on_waits,    remark_on_path,    remark_on_evidence,
    };
    _Static_assert(COUNT_OF(remarkers) <= STUDY_MOST_REMARKS, "each needs room");
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(remarkers); i++) {
        remarks[count] = (Remark){0};
        count += remarkers[i](study, &remarks[count]);
    }
    return count;
}

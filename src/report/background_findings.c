#include "report/background_findings.h"

#include "analysis/sums.h"
#include "flight/describe.h"
#include "report/network_words.h"

#include <string.h>

static double communicating(const Analyses *analyses) {
    const double *shares = analyses->shares;
    return shares[ACTIVITY_SEND] + shares[ACTIVITY_WAIT] + shares[ACTIVITY_COLLECTIVE];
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
    double cost = share_of(analyses->losses.time[LOSS_CONTENTION], analyses_span_length(analyses));
    if (analyses->model->on_one_host && analyses->info->rank_count > 1) {
        LEAD(finding, "No network was used.");
        SAY(finding, "All ranks ran on one host.");
        if (totals->channels_used > 0 || !analyses_have_switches(analyses))
            SAY(finding, " The pictures and the tables of channels lay them on a %s as a what-if.",
                analyses->model->placement.network->title.text);
    } else if (totals->peak == 1) {
        LEAD(finding, "No message ever shares a channel.");
        SAY(finding, "At no time did any channel have two messages in flight at once.");
    } else if (totals->peak > 1 && cost < NOTABLE_SHARE) {
        LEAD(finding, "Messages share channels, %s.",
             analyses->waits.totals.blocked_time > 0 ? "but ranks lose little by it"
                                                     : "at a cost that the trace does not show");
        finding_say_worst_moment(analyses, finding);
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
        analyses_have_switches(analyses))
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
    if (!analyses_have_switches(analyses) || totals->bytes == 0 || analyses->model->on_one_host)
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
        finding_say_region(finding, table_get(regions, 0, "region"));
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
    else if (analyses_have_switches(analyses))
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

size_t background_findings_write(const Analyses *analyses, ReportFinding *findings) {
    static bool (*const writers[MOST_BACKGROUND_FINDINGS])(const Analyses *analyses,
                                                           ReportFinding *finding) = {
        report_time,  report_sharing, report_spread,   report_levels,
        report_hosts, report_path,    report_evidence,
    };
    size_t count = 0;
    for (size_t i = 0; i < MOST_BACKGROUND_FINDINGS; i++) {
        findings[count] = (ReportFinding){0};
        count += writers[i](analyses, &findings[count]);
    }
    return count;
}

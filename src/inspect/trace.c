/* Describes a whole trace. */
#include "inspect/inspect.h"

#include "base/minmax.h"
#include "flight/describe.h"
#include "network/bandwidth.h"

#include <inttypes.h>

enum { MOST_CLOCKS = 256 };

#define NEGLIGIBLE_SHARE 0.01

static const SheetColumns fact_columns = {{0.42, 0.58}, {false, true}};
static const SheetColumns count_columns = {{0.7, 0.3}, {false, true}};
static const SheetColumns clock_columns = {{0.16, 0.28, 0.28, 0.28}, {false, true, true, true}};

double inspect_hidden_share(const Index *index) {
    const TraceInfo *info = trace_info(index_trace(index));
    if (index_model(index)->model_collectives || info->duration == 0 || info->rank_count == 0)
        return 0;
    return (double)info->collective_time / (double)info->duration / info->rank_count;
}

static void add_fact(Sheet *sheet, const char *name, const char *value) {
    sheet_add(sheet, ROW_VALUE, &fact_columns, "%s\t%s", name, value);
}

void inspect_summary(const Index *index, Sheet *sheet) {
    const TraceInfo *info = trace_info(index_trace(index));
    const Model *model = index_model(index);
    add_fact(sheet, "duration", nanos_brief(info->duration).text);
    add_fact(sheet, "ranks", number_grouped(info->rank_count).text);
    add_fact(sheet, "messages", number_grouped(info->message_count).text);
    add_fact(sheet, "sent",
             info->flags & TRACE_NO_SIZES ? "not recorded"
                                          : number_bytes((double)info->byte_count).text);
    sheet_add(sheet, ROW_VALUE, &fact_columns, "network\t%s", model_network_title(model).text);
    add_fact(sheet, "machine", model->machine->title);
    const FlightBasis *flights = index_flight_basis(index);
    sheet_add(sheet, ROW_VALUE, &fact_columns, "link speed\t%s (%s)",
              bandwidth_brief(flights->speed.bandwidth).text,
              speed_source_names[flights->speed.source]);
    sheet_add(sheet, ROW_VALUE, &fact_columns, "ends observed\t%s",
              number_grouped(flight_ends_observed(flights)).text);
    if (info->format)
        sheet_add(sheet, ROW_VALUE, &fact_columns, "format\t%s%s", info->format,
                  info->flags & TRACE_PREDICTED   ? ", predicted"
                  : info->flags & TRACE_GENERATED ? ", generated"
                                                  : "");
    if (info->message_count == 0)
        sheet_add(sheet, index_model(index)->model_collectives ? ROW_FAINT : ROW_WARNING, NULL,
                  "This trace has no messages.");
    double hidden = inspect_hidden_share(index);
    if (hidden > 0)
        sheet_add(sheet, hidden < NEGLIGIBLE_SHARE ? ROW_FAINT : ROW_WARNING, NULL,
                  "Collectives take %s of the time, and the trace hides their traffic. "
                  "File › Network and model can infer it where their sizes are known.",
                  value_brief(TYPE_FRACTION, hidden).text);
}

static void add_count(Sheet *sheet, const char *name, uint64_t count) {
    sheet_add(sheet, ROW_VALUE, &count_columns, "%s\t%s", name, number_grouped(count).text);
}

static void add_clocks(const TraceInfo *info, Sheet *sheet) {
    sheet_add(sheet, ROW_HEADING, &clock_columns, "Clock of rank\tOffset\tDrift\tUncertainty");
    for (uint32_t rank = 0; rank < LESSER(info->rank_count, sheet_limit(sheet, MOST_CLOCKS));
         rank++) {
        const ClockFit *fit = &info->health.clocks[rank];
        ShortText uncertainty = nanos_brief(fit->uncertainty);
        sheet_add(sheet, ROW_PLAIN, &clock_columns, "%" PRIu32 "\t%s\t%.1f ppm\t%s", rank,
                  nanos_brief(fit->offset).text, fit->drift,
                  fit->uncertainty == NANOS_NEVER ? "unbounded" : uncertainty.text);
    }
    sheet_add_more(sheet, info->rank_count, sheet_limit(sheet, MOST_CLOCKS));
}

void inspect_health(const Index *index, Sheet *sheet) {
    const TraceInfo *info = trace_info(index_trace(index));
    const Health *health = &info->health;
    sheet_add(sheet, ROW_HEADING, NULL, "Findings");
    if (health_warning_count(health) == 0 && !info->growing)
        sheet_add(sheet, ROW_PLAIN, NULL, "Nothing is wrong with this trace.");
    for (size_t i = 0; i < health->finding_count; i++)
        sheet_add(sheet, health->findings[i].severity == FINDING_WARNING ? ROW_WARNING : ROW_PLAIN,
                  NULL, "%s", health->findings[i].text);

    char inferences[256] = "";
    model_describe_inferences(index_model(index), info, inferences, sizeof inferences);
    sheet_add(sheet, ROW_HEADING, NULL, "Trace");
    add_fact(sheet, "pictures", inferences);
    inspect_summary(index, sheet);

    sheet_add(sheet, ROW_HEADING, NULL, "Matching");
    add_count(sheet, "matched messages", health->matched);
    add_count(sheet, "sends never received", health->unmatched_sends);
    add_count(sheet, "receives never sent", health->unmatched_receives);
    add_count(sheet, "sizes that differ", health->size_mismatches);
    add_count(sheet, "backwards messages in the input", health->reversed_before);
    add_count(sheet, "backwards messages now", health->reversed_after);
    add_count(sheet, "records skipped", health->skipped_records);
    const FlightBasis *flights = index_flight_basis(index);
    sheet_add(sheet, ROW_HEADING, NULL, "Ends of flights");
    for (size_t i = 0; i < END_BASIS_COUNT; i++)
        add_count(sheet, end_basis_phrases[i], flights->ends[i]);
    if (health->clocks)
        add_clocks(info, sheet);
}

/* Counts and times are written as exact digits, which cJSON's own numbers, doubles, are not. */
#include "cli/commands/info.h"

#include <cJSON.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static bool add_count(cJSON *object, const char *key, uint64_t count) {
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, count);
    return cJSON_AddRawToObject(object, key, digits) != NULL;
}

static bool add_time(cJSON *object, const char *key, Nanos time) {
    return cJSON_AddRawToObject(object, key,
                                time == NANOS_NEVER ? "null" : nanos_seconds(time).text) != NULL;
}

static bool add_text(cJSON *object, const char *key, const char *text) {
    return text ? cJSON_AddStringToObject(object, key, text) : cJSON_AddNullToObject(object, key);
}

static bool add_findings(cJSON *object, const char *key, const Health *health, Severity severity) {
    cJSON *list = cJSON_AddArrayToObject(object, key);
    for (size_t i = 0; list && i < health->finding_count; i++)
        if (health->findings[i].severity == severity &&
            !cJSON_AddItemToArray(list, cJSON_CreateString(health->findings[i].text)))
            return false;
    return list != NULL;
}

static bool add_clocks(cJSON *object, const TraceInfo *info) {
    cJSON *list = cJSON_AddArrayToObject(object, "clocks");
    for (uint32_t rank = 0; list && info->health.clocks && rank < info->rank_count; rank++) {
        const ClockFit *clock = &info->health.clocks[rank];
        cJSON *row = cJSON_CreateObject();
        if (!cJSON_AddItemToArray(list, row) || !add_count(row, "node", rank) ||
            !add_time(row, "offset", clock->offset) ||
            !cJSON_AddNumberToObject(row, "drift_ppm", clock->drift) ||
            !add_time(row, "uncertainty", clock->uncertainty))
            return false;
    }
    return list != NULL;
}

static bool add_traffic(cJSON *object, const TraceOverview *overview) {
    const Health *health = &overview->info->health;
    return add_count(object, "nodes", overview->info->rank_count) &&
           add_text(object, "topology", network_spec(&overview->model->placement.network).text) &&
           add_time(object, "duration", overview->duration) &&
           add_count(object, "messages", overview->messages) &&
           add_count(object, "bytes", overview->bytes) &&
           add_count(object, "matched", overview->matched) &&
           add_count(object, "unmatched_sends", overview->messages - overview->matched) &&
           add_count(object, "unmatched_receives", health->unmatched_receives) &&
           add_count(object, "size_mismatches", health->size_mismatches) &&
           add_count(object, "reversed_before", health->reversed_before) &&
           add_count(object, "reversed_after", health->reversed_after) &&
           add_count(object, "skipped_records", health->skipped_records);
}

static bool add_flights(cJSON *object, const FlightBasis *basis) {
    return cJSON_AddNumberToObject(object, "bandwidth", round(basis->speed.bandwidth)) &&
           add_text(object, "bandwidth_source", speed_source_names[basis->speed.source]) &&
           add_time(object, "latency", basis->speed.latency) &&
           add_count(object, "ends_at_arrival", basis->ends[END_ARRIVAL]) &&
           add_count(object, "ends_at_receive", basis->ends[END_RECEIVE]) &&
           add_count(object, "ends_at_send", basis->ends[END_SEND]) &&
           add_count(object, "ends_inferred", basis->ends[END_INFERRED]) &&
           add_count(object, "held", basis->held) &&
           (basis->held > 0 ? add_count(object, "rendezvous_bytes", basis->rendezvous_bytes)
                            : add_text(object, "rendezvous_bytes", NULL));
}

static bool add_background(cJSON *object, const TraceOverview *overview) {
    const TraceInfo *info = overview->info;
    char share[32];
    snprintf(share, sizeof share, "%.6f", overview->collective_share);
    return add_text(object, "format", info->format) && add_text(object, "machine", info->machine) &&
           add_count(object, "events", info->event_count) &&
           add_time(object, "origin", info->origin) &&
           add_count(object, "collectives", info->collective_count) &&
           add_time(object, "collective_time", info->collective_time) &&
           cJSON_AddRawToObject(object, "collective_fraction", share) &&
           cJSON_AddBoolToObject(object, "host", (info->flags & TRACE_HAS_HOST) != 0) &&
           cJSON_AddBoolToObject(object, "generated", (info->flags & TRACE_GENERATED) != 0) &&
           cJSON_AddBoolToObject(object, "receives_recorded", !(info->flags & TRACE_NO_RECEIVES)) &&
           cJSON_AddBoolToObject(object, "topology_assumed", overview->model->topology_assumed) &&
           cJSON_AddBoolToObject(object, "clocks_repaired",
                                 (info->flags & TRACE_CLOCKS_REPAIRED) != 0) &&
           add_text(object, "inferred", overview->inferred);
}

bool info_print_json(const TraceOverview *overview, Error *error) {
    const Health *health = &overview->info->health;
    cJSON *object = cJSON_CreateObject();
    bool built = object && add_traffic(object, overview) &&
                 add_flights(object, &overview->flights) && add_background(object, overview) &&
                 add_findings(object, "warnings", health, FINDING_WARNING) &&
                 add_findings(object, "notes", health, FINDING_NOTE) &&
                 add_clocks(object, overview->info);
    char *text = built ? cJSON_Print(object) : NULL;
    cJSON_Delete(object);
    if (!text)
        return FAIL(error, "out of memory");
    puts(text);
    cJSON_free(text);
    return true;
}

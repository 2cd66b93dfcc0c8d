#include "place/place.h"

#include "analysis/sums.h"
#include "base/memory.h"
#include "base/minmax.h"
#include "base/parallel.h"
#include "place/search.h"

enum {
    QUICK_CANDIDATES = 2,
    LEAST_CANDIDATES = 2,
    REPLAYED_MESSAGES = 1 << 18, /* more candidates are scored while they stay within this in all */
};

/* Predicted times that differ by a lesser share count as equal. */
static const double time_tolerance = 0.005;

typedef struct {
    Placement placement;
    PlacementFigures figures;
    double heat; /* the hottest channel's bytes over its capacity */
} ScoredPlacement;

typedef struct {
    const PlaceRequest *request;
    const Placement *present;
    RankGraph graph;
    Allocation allocation;
    Candidates candidates;
    ScoredPlacement scored[1 + SEARCH_MOST_CANDIDATES]; /* the present one first */
    size_t count;
    const Progress *progress;
    _Atomic double fractions[1 + SEARCH_MOST_CANDIDATES]; /* of each one's replay */
} PlaceSearch;

static bool measure_traffic(const RankGraph *graph, ScoredPlacement *scored, Error *error) {
    const Network *network = scored->placement.network;
    PlacementFigures *figures = &scored->figures;
    int64_t *bytes = memory_new(network->channel_slots, sizeof *bytes, error);
    if (!bytes)
        return false;
    uint64_t messages = 0, all_hops = 0;
    int64_t all_bytes = 0;
    for (const RankFlow *flow = graph->flows; flow < graph->flows + graph->flow_count; flow++) {
        Route route =
            placement_route(&scored->placement, (Rank)flow->source, (Rank)flow->destination);
        uint64_t hops = 0;
        for (ChannelId channel; route_next(&route, &channel); hops++)
            sum_add(&bytes[channel], flow->bytes);
        sum_add_times(&figures->hop_bytes, flow->bytes, hops);
        sum_add(&all_bytes, flow->bytes);
        all_hops += hops * flow->messages;
        messages += flow->messages;
    }
    figures->mean_hops = all_bytes > 0 ? (double)figures->hop_bytes / (double)all_bytes
                                       : (double)all_hops / (double)GREATER(messages, 1);
    for (ChannelId channel = 0; channel < network->channel_slots; channel++) {
        double heat = (double)bytes[channel] / network_capacity(network, channel);
        if (heat > scored->heat) {
            scored->heat = heat;
            figures->hottest = channel;
            figures->hottest_bytes = bytes[channel];
        }
    }
    free(bytes);
    return true;
}

typedef struct {
    PlaceSearch *search;
    size_t job;
} ReplayShare;

static bool report_replays(void *context, const char *stage, double fraction) {
    (void)stage;
    const ReplayShare *share = context;
    PlaceSearch *self = share->search;
    self->fractions[share->job] = fraction;
    double total = 0;
    for (size_t i = 0; i < self->count; i++)
        total += self->fractions[i];
    return !self->progress || self->progress->report(self->progress->context, "Scoring placements",
                                                     total / (double)self->count);
}

/* The predictor has replayed the recorded run already. */
static bool predict_time(PlaceSearch *self, size_t job, Error *error) {
    const Predictor *predictor = self->request->predictor;
    Nanos *predicted = &self->scored[job].figures.predicted;
    Scenario scenario = self->request->scenario;
    scenario.placement = job ? &self->scored[job].placement : scenario.placement;
    if (!scenario.placement && !scenario.machine && scenario.bandwidth == 0 &&
        scenario.latency.kind == TIME_UNSET && !scenario.unlimited) {
        *predicted = predictor_baseline(predictor)->replayed;
        return true;
    }
    Progress progress = {report_replays, &(ReplayShare){self, job}};
    return predictor_run(predictor, &scenario, &progress, predicted, error);
}

static bool score(void *context, size_t job, size_t worker, Error *error) {
    (void)worker;
    PlaceSearch *self = context;
    ScoredPlacement *scored = &self->scored[job];
    const uint32_t *mapping = job ? self->candidates.mappings[job - 1] : self->allocation.present;
    NodeId *node_of = memory_new(self->graph.rank_count, sizeof *node_of, error);
    for (uint32_t rank = 0; node_of && rank < self->graph.rank_count; rank++)
        node_of[rank] = self->allocation.ids[mapping[rank]];
    scored->figures = (PlacementFigures){.hottest = CHANNEL_NONE, .predicted = NANOS_NEVER};
    bool ok = node_of && placement_from_nodes(self->present, node_of, &scored->placement, error) &&
              measure_traffic(&self->graph, scored, error) &&
              (!self->request->predictor || predict_time(self, job, error));
    self->fractions[job] = 1;
    free(node_of);
    return ok;
}

static size_t count_to_score(const PlaceSearch *self) {
    const Predictor *predictor = self->request->predictor;
    uint64_t affordable =
        REPLAYED_MESSAGES / (predictor ? predictor_message_count(predictor) + 1 : 1);
    size_t most = self->request->quick ? QUICK_CANDIDATES : GREATER(affordable, LEAST_CANDIDATES);
    return 1 + LESSER(self->candidates.count, most);
}

/* Both figures as shares of the present ones. A trace with no sizes has only hops. */
static double traffic_share(const ScoredPlacement *scored, const ScoredPlacement *present) {
    if (present->figures.hop_bytes == 0)
        return scored->figures.hop_bytes > 0
                   ? (double)scored->figures.hop_bytes
                   : scored->figures.mean_hops - present->figures.mean_hops;
    return (double)scored->figures.hop_bytes / (double)present->figures.hop_bytes +
           scored->heat / present->heat - 2;
}

static bool is_eligible(const PlaceSearch *self, const ScoredPlacement *scored, Nanos quickest) {
    const ScoredPlacement *present = &self->scored[0];
    if (!self->request->predictor)
        return scored->figures.hop_bytes <= present->figures.hop_bytes &&
               scored->heat <= present->heat;
    return scored->figures.predicted <= present->figures.predicted &&
           (double)scored->figures.predicted <= (double)quickest * (1 + time_tolerance);
}

static ScoredPlacement *choose(PlaceSearch *self) {
    Nanos quickest = NANOS_NEVER;
    for (size_t i = 0; i < self->count; i++)
        quickest = LESSER(quickest, self->scored[i].figures.predicted);
    ScoredPlacement *best = &self->scored[0];
    for (ScoredPlacement *scored = best + 1; scored < self->scored + self->count; scored++)
        if (is_eligible(self, scored, quickest) &&
            (!is_eligible(self, best, quickest) ||
             traffic_share(scored, self->scored) < traffic_share(best, self->scored)))
            best = scored;
    return best;
}

static void take_result(PlaceSearch *self, PlaceResult *result) {
    ScoredPlacement *best = choose(self);
    *result = (PlaceResult){best->placement, self->scored[0].figures, best->figures};
    best->placement = (Placement){0};
    for (uint32_t rank = 0; rank < self->present->rank_count; rank++)
        result->moved += result->placement.node_of[rank] != self->present->node_of[rank];
}

bool place_search(const PlaceRequest *request, const Progress *progress, PlaceResult *result,
                  Error *error) {
    const Placement *present = request->scenario.placement;
    PlaceSearch self = {request, present ? present : &request->model->placement,
                        .progress = progress};
    *result = (PlaceResult){0};
    bool ok = rank_graph_read(request->trace, request->model, progress, &self.graph, error) &&
              allocation_build(self.present, &self.allocation, error) &&
              search_mappings((MappingProblem){&self.graph, &self.allocation}, request->quick,
                              progress, &self.candidates, error);
    self.count = count_to_score(&self);
    ok = ok && parallel_run(self.count, parallel_workers(), score, &self, error);
    if (ok)
        take_result(&self, result);
    for (size_t i = 0; i < self.count; i++)
        placement_free(&self.scored[i].placement);
    candidates_free(&self.candidates);
    allocation_free(&self.allocation);
    rank_graph_free(&self.graph);
    return ok;
}

void place_result_free(PlaceResult *result) {
    placement_free(&result->placement);
    *result = (PlaceResult){0};
}

PlaceVerdict place_verdict(const PlaceResult *result) {
    PlaceVerdict verdict = {""};
    Nanos before = result->before.predicted, after = result->after.predicted;
    if (result->moved == 0)
        text_append(verdict.text, sizeof verdict.text,
                    "No placement was found that is better than the present one.");
    else if (after == NANOS_NEVER)
        text_append(verdict.text, sizeof verdict.text,
                    "Another placement gives the network less to carry. Whether that saves time is "
                    "not known.");
    else if ((double)(before - after) <= time_tolerance * (double)before)
        text_append(verdict.text, sizeof verdict.text,
                    "Another placement gives the network less to carry, but is predicted to save "
                    "next to no time.");
    else
        text_append(verdict.text, sizeof verdict.text,
                    "With a better placement the run is predicted to take %s, against %s with the "
                    "present one: %s%% less.",
                    nanos_brief(after).text, nanos_brief(before).text,
                    number_significant(100 * (double)(before - after) / (double)before, 2).text);
    return verdict;
}

/* Plans a finished trace a share at a time. Estimating the link speed and sharing the links are
 * each a chain; see base/group/chain.h. Both settle their state at every cut, also within a share,
 * so that they round alike however the segments are divided. */
#include "base/group/chain.h"
#include "base/memory.h"
#include "flight/plan.h"
#include "flight/plan_parts.h"
#include "network/bandwidth.h"

#include <stdlib.h>
#include <string.h>

enum {
    EVENTS_PER_STATE_ITEM = 4,
    BUSY_CUT = 4,                 /* times the messages that a cut may carry */
    LEAST_PACED_EVENTS = 1 << 21, /* pacing is only approximate near a cut, so it gets few */
};

typedef struct {
    const TraceShare *share;
    PlanPass pass;
    uint64_t carried; /* flows, summed over the share's cuts */
} SharePlan;

uint64_t planner_segment_events(const Model *model, const TraceInfo *info) {
    uint64_t least = info->arrival_count > 0 ? (uint64_t)LEAST_PACED_EVENTS : LEAST_SEGMENT_EVENTS;
    uint64_t items =
        model->placement.rank_count + (uint64_t)model->placement.network->channel_slots;
    return GREATER(items * EVENTS_PER_STATE_ITEM, least);
}

static uint64_t position_of_cut(const SharePlan *self, uint32_t cut) {
    return self->share->segments->cuts[cut].message - self->pass.first_new;
}

static uint64_t start_of_warm_up(const SharePlan *self) {
    return self->pass.count - trace_share_warm_up(self->share, self->pass.count);
}

static bool infer_protocol(SharePlan *self, Error *error) {
    Planner *planner = self->pass.planner;
    if (!plan_tally_protocol(&self->pass, error) ||
        !group_sum(self->share->group, (uint64_t *)&planner->tally,
                   sizeof planner->tally / sizeof(uint64_t), error))
        return false;
    planner->protocol = protocol_infer(&planner->tally, trace_info_has_sizes(self->pass.info));
    return true;
}

static bool renew_estimator(const SharePlan *self, uint64_t count, Error *error) {
    Planner *planner = self->pass.planner;
    estimator_free(&planner->estimator);
    planner->estimator = (Estimator){0};
    return estimator_begin(&planner->estimator, planner->model, self->pass.info, planner->evidence,
                           count, error);
}

static bool guess_estimator(SharePlan *self, Scratch *guess, Error *error) {
    Estimator *estimator = &self->pass.planner->estimator;
    self->pass.warms_up = true;
    bool ok =
        plan_estimate(&self->pass, estimator, start_of_warm_up(self), self->pass.count, error);
    self->pass.warms_up = false;
    estimator_settle(estimator, trace_share_end(self->share).time);
    return ok && least_speed_save(estimator->least, guess, error);
}

static bool estimate_share(void *context, Parcel state, Scratch *state_after, Error *error) {
    const SharePlan *self = context;
    const TraceShare *share = self->share;
    Estimator *estimator = &self->pass.planner->estimator;
    if (!renew_estimator(self, self->pass.count, error) ||
        (state.size > 0 && !least_speed_load(estimator->least, state, error)))
        return false;
    for (uint32_t cut = share->first + 1; cut <= share->end; cut++) {
        if (!plan_estimate(&self->pass, estimator, position_of_cut(self, cut - 1),
                           position_of_cut(self, cut), error))
            return false;
        estimator_settle(estimator, cut < share->segments->count ? share->segments->cuts[cut].time
                                                                 : NANOS_NEVER);
    }
    return !state_after || least_speed_save(estimator->least, state_after, error);
}

static bool estimate_speed(SharePlan *self, Error *error) {
    const TraceShare *share = self->share;
    Planner *planner = self->pass.planner;
    if (planner->basis.speed.source == SPEED_MACHINE)
        return true;
    Scratch guess = {0};
    bool ok = renew_estimator(self, 0, error);
    if (ok && planner->estimator.least)
        ok = (!trace_share_is_followed(share) || guess_estimator(self, &guess, error)) &&
             chain_run(share->group, share->holders, &guess, estimate_share, self, error);
    else
        ok = ok && estimate_share(self, (Parcel){0}, NULL, error);
    scratch_free(&guess);

    /* What is still open here has been counted in the next share. */
    SpeedTally tally = planner->estimator.tally;
    if (!ok || !group_reduce(share->group, &tally, 1, sizeof tally, speed_tally_add, error) ||
        !renew_estimator(self, 0, error))
        return false;
    planner->estimator.tally = tally;
    planner->basis.speed = estimator_finish(&planner->estimator);
    return true;
}

/* Where the work of solving is rationed, the guess is seldom right. The shares then take turns. */
static bool guess_sharing(SharePlan *self, Scratch *guess, Error *error) {
    PlanPass *pass = &self->pass;
    if (!plan_renew_sharing(pass, error))
        return false;
    sharing_start_rested(pass->sharing);
    pass->warms_up = true;
    bool ok = plan_start_flights(pass, start_of_warm_up(self), pass->count, error);
    pass->warms_up = false;
    return ok && sharing_settle(pass->sharing, error) && sharing_save(pass->sharing, guess, error);
}

/* It leaves a great many flows as they are. The next share can still load them exactly. */
static bool settle_flows(SharePlan *self, Error *error) {
    uint64_t flows = sharing_flow_count(self->pass.sharing);
    self->carried += flows;
    return flows > BUSY_CUT * self->share->segments->most_carried ||
           sharing_settle(self->pass.sharing, error);
}

static bool share_links(void *context, Parcel state, Scratch *state_after, Error *error) {
    SharePlan *self = context;
    const TraceShare *share = self->share;
    PlanPass *pass = &self->pass;
    FlightBasis *basis = &pass->planner->basis;
    basis->held = self->carried = 0;
    memset(basis->ends, 0, sizeof basis->ends);
    if (!plan_renew_sharing(pass, error) ||
        (state.size > 0 && !sharing_load(pass->sharing, state, error)))
        return false;
    for (uint32_t cut = share->first + 1; cut <= share->end; cut++)
        if (!plan_start_flights(pass, position_of_cut(self, cut - 1), position_of_cut(self, cut),
                                error) ||
            (cut < share->segments->count && !settle_flows(self, error)))
            return false;
    return state_after ? sharing_save(pass->sharing, state_after, error)
                       : plan_finish_flows(pass, NANOS_NEVER, error);
}

/* Flows that end in a later share go back to the holders of their messages. */
static bool return_ends(SharePlan *self, Error *error) {
    const TraceShare *share = self->share;
    const FlowResult *ends = self->pass.foreign_ends.bytes;
    Mailbox mailbox;
    bool ok = mailbox_init(&mailbox, share->group, error);
    for (size_t i = 0; ok && i < self->pass.foreign_ends.size / sizeof *ends; i++)
        ok = scratch_append(&mailbox.out[trace_share_holder_of(share, ends[i].flow.key)], &ends[i],
                            sizeof *ends, error);
    ok = ok && mailbox_exchange(&mailbox, error);
    for (uint32_t other = 0; ok && other < share->holders; other++) {
        ends = mailbox.in[other].bytes;
        for (size_t i = 0; ok && i < mailbox.in[other].size / sizeof *ends; i++)
            ok = plan_end_flight(&self->pass, &ends[i], error);
    }
    mailbox_free(&mailbox);
    return ok;
}

static bool find_flights(SharePlan *self, Error *error) {
    const TraceShare *share = self->share;
    Planner *planner = self->pass.planner;
    Scratch guess = {0};
    planner->basis.rendezvous_bytes = planner->protocol.rendezvous_bytes;
    bool ok = (!trace_share_is_followed(share) || guess_sharing(self, &guess, error)) &&
              chain_run(share->group, share->holders, &guess, share_links, self, error) &&
              return_ends(self, error) && group_sum(share->group, &planner->basis.held, 1, error) &&
              group_sum(share->group, planner->basis.ends, END_BASIS_COUNT, error) &&
              group_sum(share->group, &self->carried, 1, error);
    planner->has_busy_cuts =
        self->carried > BUSY_CUT * share->segments->most_carried * share->segments->count;
    scratch_free(&guess);
    return ok;
}

static Nanos planned_start(const void *context, const Message *message) {
    const PlanPass *pass = context;
    return planner_flight(pass->planner, pass->info, message).start;
}

static bool pace_arrivals(SharePlan *self, Error *error) {
    Planner *planner = self->pass.planner;
    PacingInput input = {self->share, planner->model, planner->basis.speed.bandwidth, planned_start,
                         &self->pass};
    if (!(planner->pacing = pacing_new(&input, error)))
        return false;
    int64_t needed = (int64_t)LESSER(pacing_needed_bandwidth(planner->pacing), BANDWIDTH_MOST);
    if (!group_greatest(self->share->group, &needed, 1, error))
        return false;
    planner->basis.needed_bandwidth = (double)needed;
    return true;
}

bool planner_plan_share(Planner *planner, const TraceShare *share, EventRunVisitor visit,
                        void *context, Error *error) {
    TraceCut start = trace_share_start(share), end = trace_share_end(share);
    SharePlan self = {share};
    planner->first = start.message;
    planner->curves.heap_limit = SCRATCH_HEAP_LIMIT / 4 / share->holders;
    bool ok = flights_need_evidence(planner->model, trace_info(share->trace))
                  ? (planner->evidence = evidence_of_share(share, visit, context, error)) != NULL
                  : !visit || trace_share_visit(share, start.event, end.event, "Reading calls",
                                                visit, context, error);
    ok = ok && plan_pass_begin(&self.pass, planner, share->trace, share->progress, error);
    self.pass.first_new = start.message;
    self.pass.count = end.message - start.message;
    ok = ok && (planner->model->model_flights ||
                (infer_protocol(&self, error) && estimate_speed(&self, error) &&
                 (!planner->evidence || find_flights(&self, error))));
    ok = ok && (self.pass.info->arrival_count == 0 || pace_arrivals(&self, error));
    plan_pass_end(&self.pass);
    return ok;
}

bool planner_has_busy_cuts(const Planner *planner) {
    return planner->has_busy_cuts;
}

bool planner_plan(Planner *planner, const Trace *trace, const Progress *progress, Error *error) {
    TraceSegments segments;
    TraceShare share = {trace, &segments, &GROUP_OF_ONE, progress};
    if (!segments_find(trace, planner_segment_events(planner->model, trace_info(trace)), &segments,
                       error))
        return false;
    trace_share_divide(&share, 1, 0);
    return planner_plan_share(planner, &share, NULL, NULL, error);
}

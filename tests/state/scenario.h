/* A seeded random run, and its state worked out by brute force from the run itself: nothing here
 * calls the state engine. Only the times of flights are the planner's, which tests/flight checks.
 */
#ifndef SEECUBE_STATE_SCENARIO_H
#define SEECUBE_STATE_SCENARIO_H

#include "support/support.h"

#include "query/sampler.h"
#include "support/traces.h"

enum { SCENARIO_THREADS = 3, SCENARIO_DEPTH = 512 };

typedef struct {
    uint64_t seed;
    uint32_t ranks, messages;
    Nanos length, tick; /* times are whole ticks, so that many are equal */
    bool host, no_receives;
    bool (*filter)(const Message *message); /* the same test as a filter among the options */
    const char *options[12];
    uint32_t hosts;    /* rank r ran on the host n(3r mod hosts); 0 names none */
    const char *links; /* a table of links, for the topology */
} ScenarioSpec;

typedef struct {
    Nanos time;
    size_t order;
    Rank rank;
    EventKind kind;
    uint32_t detail; /* an activity, a region from 1, or a message */
    uint32_t thread;
} ScenarioEvent;

/* One message's time on one channel. */
typedef struct {
    ChannelId channel;
    Nanos from, to;
    const Flight *flight;
    struct {
        uint32_t count;
        RatePoint points[24];
    } curve;
} ChannelVisit;

typedef struct {
    ScenarioSpec spec;
    Replay *replay;
    const Index *index;
    const Model *model;
    Message *messages;
    ScenarioEvent *events; /* in time order */
    size_t event_count;
    Flight *flights; /* of the selected messages, in no order */
    size_t flight_count;
    ChannelVisit *visits; /* by channel, then by time */
    size_t visit_count;
} SimulatedRun;

SimulatedRun scenario_open(const ScenarioSpec *spec);
void scenario_close(SimulatedRun *scenario);

/* From `from` until just before `to`. */
void scenario_activity_times(const SimulatedRun *scenario, Rank rank, Nanos from, Nanos to,
                             Nanos times[ACTIVITY_COUNT]);
Activity scenario_activity(const SimulatedRun *scenario, Rank rank, Nanos time);

/* Outermost first. Returns how many. */
size_t scenario_regions(const SimulatedRun *scenario, Rank rank, Nanos time,
                        NameId names[SCENARIO_DEPTH]);

/* A node or channel parameter of every object, but for channel.tag. The caller frees it. */
double *scenario_values(const SimulatedRun *scenario, ParameterId parameter, Nanos time,
                        Nanos window);

/* Equal to nine digits, or both NAN. */
#define assert_close(value, expected) scenario_assert_close(value, expected, __FILE__, __LINE__)
void scenario_assert_close(double value, double expected, const char *file, int line);

#endif

/* A seeded random run, and its state worked out by brute force from the run itself: nothing here
 * calls the state engine. Only the times of flights are the planner's, which tests/flight checks.
 */
#ifndef SEECUBE_TESTS_STATE_STORY_H
#define SEECUBE_TESTS_STATE_STORY_H

#include "support/support.h"

#include "query/sampler.h"
#include "support/traces.h"

enum { STORY_THREADS = 3, STORY_DEPTH = 512 };

typedef struct {
    uint64_t seed;
    uint32_t ranks, messages;
    Nanos length, tick; /* times are whole ticks, so that many are equal */
    bool host, no_receives;
    bool (*filter)(const Message *message); /* the same test as a filter among the options */
    const char *options[12];
} Plot;

typedef struct {
    Nanos time;
    size_t order;
    Rank rank;
    EventKind kind;
    uint32_t detail; /* an activity, a region from 1, or a message */
    uint32_t thread;
} Happening;

/* One message's time on one channel. */
typedef struct {
    ChannelId channel;
    Nanos from, to;
    const Flight *flight;
    RateCurve curve;
} Passage;

typedef struct {
    Plot plot;
    Replay *replay;
    const Index *index;
    const Model *model;
    Message *messages;
    Happening *happenings; /* in time order */
    size_t happening_count;
    Flight *flights; /* of the selected messages, in no order */
    size_t flight_count;
    Passage *passages; /* by channel, then by time */
    size_t passage_count;
} Story;

Story story_open(const Plot *plot);
void story_close(Story *story);

/* From `from` until just before `to`. */
void story_activity_times(const Story *story, Rank rank, Nanos from, Nanos to,
                          Nanos times[ACTIVITY_COUNT]);
Activity story_activity(const Story *story, Rank rank, Nanos time);

/* Outermost first. Returns how many. */
size_t story_regions(const Story *story, Rank rank, Nanos time, NameId names[STORY_DEPTH]);

/* A node or channel parameter of every object, but for channel.tag. The caller frees it. */
double *story_values(const Story *story, ParameterId parameter, Nanos time, Nanos window);

/* Equal to nine digits, or both NAN. */
#define assert_close(value, expected) story_assert_close(value, expected, __FILE__, __LINE__)
void story_assert_close(double value, double expected, const char *file, int line);

#endif

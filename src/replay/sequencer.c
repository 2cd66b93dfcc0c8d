#include "replay/sequencer.h"

#include "base/minmax.h"

#include <time.h>

enum { DEFAULT_PLAY_SECONDS = 10 };

Nanos wall_clock_now(void) {
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (Nanos)now.tv_sec * NANOS_PER_SECOND + now.tv_nsec;
}

static Nanos system_now(void *context) {
    (void)context;
    return wall_clock_now();
}

WallClock wall_clock_system(void) {
    return (WallClock){.now = system_now};
}

Nanos sequencer_default_speed(TimeRange range) {
    return GREATER((range.to - range.from) / DEFAULT_PLAY_SECONDS, 1);
}

void sequencer_init(Sequencer *sequencer, WallClock clock, TimeRange whole) {
    *sequencer = (Sequencer){
        .clock = clock,
        .whole = whole,
        .range = whole,
        .time = whole.from,
        .speed = sequencer_default_speed(whole),
        .direction = 1,
    };
}

static void anchor(Sequencer *sequencer) {
    sequencer->anchor_wall = sequencer->clock.now(sequencer->clock.context);
    sequencer->anchor_trace = sequencer->time;
    sequencer->travelled = 0;
}

static Nanos first_time(const Sequencer *sequencer) {
    return sequencer->direction > 0 ? sequencer->range.from : sequencer->range.to;
}

static Nanos last_time(const Sequencer *sequencer) {
    return sequencer->direction > 0 ? sequencer->range.to : sequencer->range.from;
}

static bool in_range(const Sequencer *sequencer) {
    return sequencer->time >= sequencer->range.from && sequencer->time <= sequencer->range.to;
}

void sequencer_play(Sequencer *sequencer, int direction) {
    sequencer->direction = direction < 0 ? -1 : 1;
    if (!in_range(sequencer) || sequencer->time == last_time(sequencer))
        sequencer->time = first_time(sequencer);
    sequencer->playing = true;
    sequencer->stride = 0;
    anchor(sequencer);
}

void sequencer_pause(Sequencer *sequencer) {
    sequencer->playing = false;
    sequencer->stride = 0;
}

void sequencer_seek(Sequencer *sequencer, Nanos time) {
    TimeRange bounds = sequencer->playing ? sequencer->range : sequencer->whole;
    sequencer->time = CLAMPED(time, bounds.from, bounds.to);
    sequencer->stride = 0;
    anchor(sequencer);
}

void sequencer_set_speed(Sequencer *sequencer, Nanos speed) {
    sequencer->speed = CLAMPED(speed, 1, NANOS_LIMIT);
    anchor(sequencer);
}

void sequencer_set_loop(Sequencer *sequencer, bool loop) {
    sequencer->loop = loop;
    anchor(sequencer);
}

void sequencer_set_range(Sequencer *sequencer, TimeRange range) {
    TimeRange whole = sequencer->whole;
    sequencer->range.from = CLAMPED(LESSER(range.from, range.to), whole.from, whole.to);
    sequencer->range.to = CLAMPED(GREATER(range.from, range.to), whole.from, whole.to);
    if (!in_range(sequencer))
        sequencer_seek(sequencer, first_time(sequencer));
    anchor(sequencer);
}

void sequencer_tick(Sequencer *sequencer) {
    if (!sequencer->playing)
        return;
    Nanos elapsed = sequencer->clock.now(sequencer->clock.context) - sequencer->anchor_wall;
    Nanos length = sequencer->range.to - sequencer->range.from;

    /* Distances are measured in the direction of play from the start of the range, and include
     * earlier passes of the loop. */
    Nanos anchored = (sequencer->anchor_trace - first_time(sequencer)) * sequencer->direction;
    Nanos distance = nanos_scale(elapsed, sequencer->speed, NANOS_PER_SECOND);
    Nanos before = anchored + sequencer->travelled;
    Nanos now = anchored + LESSER(distance, NANOS_LIMIT);

    if (length == 0 || (!sequencer->loop && now >= length)) {
        now = length;
        sequencer->time = last_time(sequencer);
        sequencer->playing = false;
    } else if (now / length > before / length) {
        /* The end of each pass of the loop gets a frame, or its last burst would never be seen. */
        now -= now % length;
        sequencer->time = last_time(sequencer);
    } else {
        sequencer->time = first_time(sequencer) + now % length * sequencer->direction;
    }
    sequencer->stride = LESSER(now - before, length);
    sequencer->travelled = now - anchored;
}

void sequencer_hold_back(Sequencer *sequencer, Nanos time) {
    sequencer->stride -= LESSER((sequencer->time - time) * sequencer->direction, sequencer->stride);
    sequencer->time = time;
    sequencer->playing = true;
    anchor(sequencer);
}

Nanos sequencer_window(const Sequencer *sequencer, Nanos wanted) {
    return GREATER(wanted, sequencer->stride);
}

bool sequencer_is_zoomed(const Sequencer *sequencer) {
    return sequencer->range.from > sequencer->whole.from ||
           sequencer->range.to < sequencer->whole.to;
}

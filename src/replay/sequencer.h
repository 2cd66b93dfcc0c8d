/* The sequencer is the playback clock: it ties trace time to wall time. The time shown is computed
 * from when play began, so a slow frame is dropped and adds no drift. It has no timer of its own.
 * Call sequencer_tick for each frame while it plays. */
#ifndef SEECUBE_REPLAY_SEQUENCER_H
#define SEECUBE_REPLAY_SEQUENCER_H

#include "trace/trace.h"

typedef struct {
    Nanos (*now)(void *context); /* never goes back */
    void *context;
} WallClock;

WallClock wall_clock_system(void);
Nanos wall_clock_now(void); /* of that clock */

/* Read the fields freely; change them through the functions. */
typedef struct {
    WallClock clock;
    TimeRange whole; /* the times that a seek can reach */
    TimeRange range; /* the part of the whole that plays and loops */
    Nanos time;
    Nanos speed;   /* trace time in a second of wall time; above 0 */
    int direction; /* 1 or -1 */
    bool playing;
    bool loop;
    Nanos stride;                    /* trace time that the last tick advanced; 0 after a seek */
    Nanos anchor_wall, anchor_trace; /* a moment on both clocks, while playing */
    Nanos travelled;                 /* trace time played since that moment */
} Sequencer;

/* The speed that plays a range in ten seconds. */
Nanos sequencer_default_speed(TimeRange range);

/* Paused at the start, at the default speed. */
void sequencer_init(Sequencer *sequencer, WallClock clock, TimeRange whole);

/* If the time is at the end where play would stop, or outside the range, it starts over. */
void sequencer_play(Sequencer *sequencer, int direction);
void sequencer_pause(Sequencer *sequencer);
void sequencer_seek(Sequencer *sequencer, Nanos time);
void sequencer_set_speed(Sequencer *sequencer, Nanos speed);
void sequencer_set_loop(Sequencer *sequencer, bool loop);
void sequencer_set_range(Sequencer *sequencer, TimeRange range);

/* Whether the range is only a part of the whole. */
bool sequencer_is_zoomed(const Sequencer *sequencer);

/* Brings `time` up to the wall clock, and pauses at the end unless it loops. */
void sequencer_tick(Sequencer *sequencer);

/* Undoes the part of the last tick that went past `time`, and continues playing from there. */
void sequencer_hold_back(Sequencer *sequencer, Nanos time);

/* The averaging window for this frame: `wanted`, or the last stride if that is longer. */
Nanos sequencer_window(const Sequencer *sequencer, Nanos wanted);

#endif

/* What pauses left out of a recording. Messages with the same envelope are matched in order, and so
 * are the collective calls on a communicator. A rank counts those that it leaves out, so each has
 * the same ordinal at all its ends. One that any end left out is left out at the others too. */
#ifndef SEECUBE_FORMATS_RECORDING_GAPS_H
#define SEECUBE_FORMATS_RECORDING_GAPS_H

#include "base/map.h"
#include "formats/recording/records.h"

/* The ordinals from `first` to before `end`, of one envelope or communicator. */
typedef struct {
    uint64_t key, first, end;
} Gap;

/* Of all ranks. Zeroed, it is empty and ready. */
typedef struct {
    Gap *items;
    size_t count, capacity;
    bool any_pause;
    Map ended_paused; /* the ranks whose files end in a pause, and so leave out all the rest */
    Map final_counts; /* their counts */
} Gaps;

/* Adds a rank's file. After the last, call gaps_finish. */
bool gaps_add_file(Gaps *gaps, const char *path, Error *error);

/* Adds what the other processes have found in their files. */
bool gaps_share(Gaps *gaps, Group *group, Error *error);
void gaps_finish(Gaps *gaps);
void gaps_free(Gaps *gaps);

/* One rank's counts so far. Zeroed but for `rank`, it is ready. */
typedef struct {
    Rank rank;
    Map counts;
    Map requests; /* the open ones -> the key of their count, or 0, and flags in the lowest bits */
    bool in_dropped_collective;
} GapCounter;

/* Takes each of the rank's records in turn, and says whether it is to be left out. */
bool gaps_filter(const Gaps *gaps, GapCounter *counter, const DecodedRecord *record, bool *dropped,
                 Error *error);
void gap_counter_free(GapCounter *counter);

#endif

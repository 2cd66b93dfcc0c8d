/* A rank checkpoint holds what a pass over the events knows of each rank at one moment: its
 * activity and its threads' open regions. Such a pass can then start there. They depend on no
 * model, and lie between events of different times. */
#ifndef SEECUBE_INDEX_FORMAT_RANK_CHECKPOINT_H
#define SEECUBE_INDEX_FORMAT_RANK_CHECKPOINT_H

#include "index/format/storage_writer.h"
#include "trace/nesting.h"

/* A line of the program. Where there are no lines, `file` may name a function, and `line` is 0. */
typedef struct {
    NameId file;
    uint32_t line;
} SourceLine;

/* Updates a rank's source line, given the enter of the region that it is now shown in. */
static inline void source_line_follow(SourceLine *source, const Event *enter) {
    if (enter->line || enter->file)
        *source = enter->line ? (SourceLine){enter->file, enter->line} : (SourceLine){0};
}

typedef struct {
    Nanos latest, since;  /* the times of its latest event, and of its latest state */
    uint64_t collectives; /* its `collective` states so far */
    SourceLine source;
    uint32_t stacks;  /* the number of its first stack in the nesting */
    uint8_t activity; /* none before its first event, and after its last unless it ends blocked */
} RankStatus;

typedef struct {
    uint64_t position; /* of the next event */
    Nanos time;        /* of the event before */
    RankStatus *ranks; /* by rank_number */
    Nesting *nesting;  /* of its enters, only the time, the name and the source line are stored */
} RankCheckpoint;

/* How many ranks, stacks and open regions it holds. */
uint64_t rank_checkpoint_items(const RankCheckpoint *checkpoint, uint32_t rank_count);

size_t rank_checkpoint_most_bytes(const RankCheckpoint *checkpoint, uint32_t rank_count);
uint8_t *rank_checkpoint_put(uint8_t *out, const RankCheckpoint *checkpoint, uint32_t rank_count);

/* Fills a checkpoint whose ranks are zeroed and whose nesting is empty. Stacks keep their numbers.
 */
bool rank_checkpoint_read(const Storage *storage, uint64_t number, const TraceInfo *info,
                          RankCheckpoint *checkpoint, Error *error);

/* The same from bytes, for a checkpoint whose time is set. Bad ones set the reader's `overrun`. */
bool rank_checkpoint_get(VarintReader *bytes, const TraceInfo *info, RankCheckpoint *checkpoint,
                         Error *error);

#endif

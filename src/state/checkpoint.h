/* Checkpoints: a cursor's whole state in an index, and moving a cursor through time by them. */
#ifndef SEECUBE_STATE_CHECKPOINT_H
#define SEECUBE_STATE_CHECKPOINT_H

#include "state/cursor.h"
#include "state/stream.h"

/* The number of ranks, nodes, channels and flights that a checkpoint would hold now. */
uint64_t checkpoint_items(const Cursor *cursor);

bool checkpoint_write(ImageWriter *writer, StreamPlace place, const Cursor *cursor, Error *error);

/* A cursor with its place in the stream. */
typedef struct {
    Cursor cursor;
    Stream stream;
    Nanos last_change; /* the time of the last one applied; NANOS_NEVER after a failure */
} Player;

/* Release it with cursor_free, also after a failure. */
bool player_init(Player *player, const Index *index, Error *error);

/* Leaves the cursor with every change at or before `time`. `other` is another player of the index,
 * and is copied where that beats any checkpoint. */
bool player_seek(Player *player, Nanos time, const Player *other, Error *error);

#endif

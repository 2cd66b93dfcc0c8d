/* A player: a cursor with its place in an index's stream, which can go to any time. */
#ifndef SEECUBE_INDEX_PLAYER_H
#define SEECUBE_INDEX_PLAYER_H

#include "index/index.h"
#include "index/stream.h"
#include "state/cursor.h"

typedef struct Player {
    const Index *index;
    Cursor cursor;
    Stream stream;
    Nanos last_change; /* the time of the last one applied; NANOS_NEVER after a failure */

    /* A copy from a little earlier, from which the next steps back can start. It is owned, and NULL
     * until the first such step. */
    struct Player *foothold;
} Player;

/* Release it also after a failure. A zeroed one may be released too. */
bool player_init(Player *player, const Index *index, Error *error);
void player_release(Player *player);

/* Leaves the cursor with every change at or before `time`. `other` is another player of the index,
 * and is copied where that beats any checkpoint. */
bool player_seek(Player *player, Nanos time, const Player *other, Error *error);

/* Returns whether changes were applied. If they were impossible, it reports the index as damaged.
 */
bool player_check(const Player *player, Applied applied, Error *error);

#endif

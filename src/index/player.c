#include "index/player.h"

#include "index/checkpoint.h"
#include "index/index_parts.h"

#include <math.h>
#include <stdlib.h>

bool player_init(Player *player, const Index *index, Error *error) {
    player->index = index;
    player->stream.image = &index->image;
    player->last_change = INT64_MIN;
    player->foothold = NULL;
    stream_go_to(&player->stream, 0);
    if (!cursor_init(&player->cursor, trace_info(index->trace), index->model, error))
        return false;
    player->cursor.most_slots =
        LESSER(image_count(&index->image, SERIES_BLOCKS) * BLOCK_CHANGES, UINT32_MAX);
    return true;
}

static void drop_foothold(Player *player) {
    if (player->foothold)
        cursor_free(&player->foothold->cursor);
    free(player->foothold);
    player->foothold = NULL;
}

void player_release(Player *player) {
    drop_foothold(player);
    cursor_free(&player->cursor);
}

bool player_check(const Player *player, Applied applied, Error *error) {
    if (applied == APPLY_IMPOSSIBLE)
        image_set_damaged(player->stream.image, error);
    return applied == APPLIED;
}

static bool load(Player *player, const ImageEntry *checkpoint, Error *error) {
    Nanos time = checkpoint->place.time;
    cursor_reset(&player->cursor);
    stream_go_to(&player->stream, checkpoint->place.block);
    player->last_change = checkpoint->size ? time : INT64_MIN;
    VarintReader reader;
    return checkpoint->size == 0 ||
           (image_part(player->stream.image, checkpoint, &reader, error) &&
            player_check(player, checkpoint_read(&reader, time, &player->cursor, error), error));
}

static bool copy(Player *player, const Player *original, Error *error) {
    player->stream = original->stream;
    player->last_change = original->last_change;
    return cursor_copy(&player->cursor, &original->cursor, error);
}

static bool play(Player *player, Nanos time, Error *error) {
    const Change *changes;
    size_t count;
    Next next;
    while ((next = stream_next_run(&player->stream, time, &changes, &count, error)) == NEXT_ITEM) {
        if (!player_check(player, cursor_apply(&player->cursor, changes, count, error), error))
            return false;
        player->last_change = changes[count - 1].time;
    }
    return next == NEXT_END;
}

/* Changes cannot be undone, so each step back replays from somewhere earlier. With n such steps
 * between there and `time`, a copy made about sqrt(2n) steps before it saves the most. */
static bool leave_foothold(Player *player, Nanos time, double step, Error *error) {
    double way = (double)time - (double)GREATER(player->last_change, 0);
    if (step <= 0 || way < 2 * step)
        return true;
    if (!play(player, time - (Nanos)sqrt(2 * step * way), error))
        return false;
    return (player->foothold ||
            ((player->foothold = memory_new(1, sizeof *player->foothold, error)) &&
             player_init(player->foothold, player->index, error))) &&
           copy(player->foothold, player, error);
}

/* Picks the cheapest start: where the player is, a player that is nearer, or a checkpoint. */
static bool start_near(Player *player, Nanos time, const Player *other, Error *error) {
    ImageEntry start;
    if (!image_find(player->stream.image, SERIES_CHECKPOINTS, time, &start, error))
        return false;
    const Player *const spares[] = {player->foothold, other}, *nearest = NULL;
    for (size_t i = 0; i < COUNT_OF(spares); i++)
        if (spares[i] && spares[i]->last_change <= time &&
            spares[i]->stream.next_block > start.place.block) {
            nearest = spares[i];
            start.place.block = nearest->stream.next_block;
        }
    if (time >= player->last_change && !stream_should_skip(&player->stream, &start))
        return true;
    if (nearest && nearest == player->foothold)
        return copy(player, nearest, error);
    return (nearest ? copy(player, nearest, error) : load(player, &start, error)) &&
           leave_foothold(player, time, (double)player->cursor.time - (double)time, error);
}

bool player_seek(Player *player, Nanos time, const Player *other, Error *error) {
    bool arrived = start_near(player, time, other, error) && play(player, time, error);
    player->cursor.time = time;
    if (!arrived) {
        player->last_change = NANOS_NEVER;
        drop_foothold(player);
    }
    return arrived;
}

#include "analysis/waits/gather/posts.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

bool posts_begin(PostFinder *finder, const TraceInfo *info, const unsigned *traits, bool from_start,
                 Error *error) {
    *finder = (PostFinder){info, traits,
                           memory_new((size_t)info->rank_count + 1, sizeof(RankPosts), error)};
    for (uint32_t i = 0; finder->ranks && i <= info->rank_count; i++)
        finder->ranks[i].is_counted = from_start;
    return finder->ranks != NULL;
}

void posts_end(PostFinder *finder) {
    for (uint32_t i = 0; finder->ranks && i <= finder->info->rank_count; i++)
        free(finder->ranks[i].unnamed);
    free(finder->ranks);
    map_free(&finder->posts);
    map_free(&finder->sends);
}

static inline RankPosts *rank_at(const PostFinder *finder, const Event *event) {
    RankPosts *rank = &finder->ranks[rank_number(event->rank, finder->info->rank_count)];
    rank->ended.exists &= event->time <= rank->ended_at;
    return rank;
}

static inline void end_call(RankPosts *rank, Nanos time) {
    const PostingCall *call = &rank->open;
    bool only_sends =
        call->traits ? (call->traits & (CALL_TRAIT_SENDS | CALL_TRAIT_RECEIVES)) == CALL_TRAIT_SENDS
                     : call->activity == ACTIVITY_SEND;
    if (call->exists && !only_sends && !call->has_ending && call->from != time) {
        rank->ended = *call;
        rank->ended_at = time;
    }
    rank->open.exists = false;
}

/* The region and the state of one call begin at one time, in either order. */
static inline PostingCall *join_call(RankPosts *rank, Nanos time, bool has_this_part) {
    if (!rank->open.exists || rank->open.from != time || has_this_part) {
        end_call(rank, time);
        rank->open = (PostingCall){time, .exists = true};
    }
    return &rank->open;
}

/* The call that a `recv` or a `sent` belongs to, or NULL. */
static PostingCall *call_ended_by(RankPosts *rank) {
    if (rank->ended.exists && !(rank->open.exists && rank->open.traits))
        return &rank->ended;
    return rank->open.exists ? &rank->open : NULL;
}

static bool add_unnamed(RankPosts *rank, Nanos time, Error *error) {
    if (rank->first > rank->count / 2) {
        rank->count -= rank->first;
        memmove(rank->unnamed, rank->unnamed + rank->first, rank->count * sizeof *rank->unnamed);
        rank->first = 0;
    }
    if (!ARRAY_RESERVE(rank->unnamed, rank->capacity, rank->count + 1, error))
        return false;
    rank->unnamed[rank->count++] = time;
    rank->last_is_known = true;
    rank->last_is_named = false;
    return true;
}

static bool take_enter(RankPosts *rank, Nanos time, unsigned traits, Error *error) {
    join_call(rank, time, rank->open.traits != 0)->traits = (uint16_t)traits;
    return (traits & CALL_TRAIT_KINDS) != (CALL_TRAIT_RECEIVES | CALL_TRAIT_STARTS) ||
           add_unnamed(rank, time, error);
}

static void take_state(RankPosts *rank, const Event *event) {
    if (event->activity == ACTIVITY_SEND || event->activity == ACTIVITY_WAIT)
        join_call(rank, event->time, rank->open.activity != 0)->activity = event->activity;
    else if (!rank->open.traits || rank->open.from < event->time)
        end_call(rank, event->time);
}

/* Without a name, each send is a call of its own. */
static void take_send(RankPosts *rank, Nanos time) {
    PostingCall call = rank->open;
    if (call.exists && !call.traits && call.has_sent && call.from < time)
        join_call(rank, time, true)->activity = call.activity;
    rank->open.has_sent = true;
}

/* The post stands for the call that it is in, or that has just ended. */
static void take_post(RankPosts *rank) {
    rank->count -= rank->count > rank->first && !rank->last_is_named;
    rank->is_counted &= rank->last_is_known || rank->earlier == 0;
    rank->last_is_named = rank->last_is_known = true;
}

void posts_recount(RankPosts *rank, uint32_t open) {
    size_t seen = LESSER(open, rank->count);
    rank->first = rank->count - seen;
    rank->earlier = open - seen;
    rank->is_counted = true;
}

/* A live trace names the message of a request only at its receive. */
static uint64_t request_key(const Event *event) {
    return map_mix(event->request) + (uint64_t)event->rank;
}

static bool open_request(const PostFinder *finder, Map *requests, const Event *event,
                         Error *error) {
    return !finder->info->growing || !(event->flags & EVENT_HAS_REQUEST) ||
           map_put(requests, request_key(event), (uint64_t)event->time, error);
}

static bool close_post(PostFinder *finder, const Event *event, uint64_t *time) {
    return finder->info->growing && (event->flags & EVENT_HAS_REQUEST) &&
           map_remove(&finder->posts, request_key(event), time);
}

static void take_completion(PostFinder *finder, RankPosts *rank, const Event *event) {
    PostingCall *call = call_ended_by(rank);
    if (finder->info->growing ? !map_remove(&finder->sends, request_key(event), NULL)
                              : event->id == MESSAGE_NONE)
        close_post(finder, event, NULL);
    else if (call)
        call->has_ending = true;
}

bool posts_take(PostFinder *finder, const Event *event, Error *error) {
    RankPosts *rank = rank_at(finder, event);
    switch (event->kind) {
    case EVENT_STATE:
        take_state(rank, event);
        return true;
    case EVENT_ENTER:
        return !finder->traits[event->name] ||
               take_enter(rank, event->time, finder->traits[event->name], error);
    case EVENT_LEAVE:
        if (rank->open.traits && (event->name == NAME_NONE || finder->traits[event->name]))
            end_call(rank, event->time);
        return true;
    case EVENT_SEND:
        take_send(rank, event->time);
        return open_request(finder, &finder->sends, event, error);
    case EVENT_SENT:
        take_completion(finder, rank, event);
        return true;
    case EVENT_POST:
        take_post(rank);
        return open_request(finder, &finder->posts, event, error);
    case EVENT_CANCEL:
        close_post(finder, event, NULL);
        return true;
    default:
        return true;
    }
}

FoundPost posts_take_receive(PostFinder *finder, const Event *event, bool is_named) {
    RankPosts *rank = rank_at(finder, event);
    PostingCall *call = call_ended_by(rank);
    FoundPost found = {NANOS_NEVER, call && call_posts_receive(call->traits)};
    uint64_t time;
    if (!is_named && (!found.by_call || (event->flags & EVENT_HAS_REQUEST))) {
        if (close_post(finder, event, &time))
            found.time = (Nanos)time;
        else if (rank->is_counted && rank->earlier > 0)
            rank->earlier--;
        else if (rank->is_counted && rank->first < rank->count)
            found.time = rank->unnamed[rank->first++];
    }
    /* A matched probe has a `post` too, but the data moves only once MPI_Mrecv is called. */
    if (call && found.by_call)
        found.time = call->from;
    if (call && event->id != MESSAGE_NONE)
        call->has_ending = true;
    return found;
}

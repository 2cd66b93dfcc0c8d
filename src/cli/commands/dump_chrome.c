/* A merged trace as trace-event JSON. A rank is a process with a track for its activity, one for
 * its messages, and one for the regions and marks of each thread. Times are in microseconds. */
#include "base/map.h"
#include "base/memory.h"
#include "base/minmax.h"
#include "cli/commands/dump_formats.h"
#include "cli/terminal.h"
#include "text/json.h"
#include "trace/rank_state.h"

#include <stdlib.h>
#include <string.h>

enum { TRACK_ACTIVITY = 1, TRACK_MESSAGES, TRACK_FIRST_THREAD };

/* Nanoseconds from one end of a message to the next on a track. A viewer may round one away. */
enum { LEAST_SPACING = 2 };

typedef struct {
    TraceListing *listing;
    RankStates ranks;
    MessageReader *messages;
    Nanos *free_from;   /* by rank number: the time from which its message track is free */
    Map received_early; /* the ids of messages whose receives were written with their sends */
    Json json;
} Chrome;

INLINED void write_microseconds(Json *json, const char *key, Nanos time) {
    ShortText digits;
    char *point = number_put(digits.text, time / 1000);
    *number_put(point, 1000 + time % 1000) = '\0';
    *point = '.';
    json_number(json, key, digits.text);
}

/* Writes `prefix` and the rank as one string. */
static void write_rank(Json *json, const char *key, const char *prefix, Rank rank) {
    ShortText text;
    *listing_put_rank(stpcpy(text.text, prefix), rank) = '\0';
    json_word(json, key, text.text);
}

/* Viewers reserve 0 for the system, so the numbers of processes and tracks start at 1. */
INLINED void begin_record(Chrome *chrome, const char *phase, Rank rank, int64_t track) {
    Json *json = &chrome->json;
    json_begin_object(json, NULL, JSON_INLINE);
    json_word(json, "ph", phase);
    json_integer(json, "pid", rank_number(rank, chrome->listing->info->rank_count) + 1);
    json_integer(json, "tid", track);
}

static void begin_event(Chrome *chrome, const char *phase, const Event *event) {
    int64_t track = event->kind == EVENT_STATE  ? TRACK_ACTIVITY
                    : event->kind <= EVENT_RECV ? TRACK_MESSAGES
                                                : TRACK_FIRST_THREAD + event->thread;
    begin_record(chrome, phase, event->rank, track);
    write_microseconds(&chrome->json, "ts", event->time);
}

/* Ends a record with the event's name, or else with that of its activity. */
static void end_event(Chrome *chrome, const char *category, const Event *event) {
    json_word(&chrome->json, "cat", category);
    json_text(&chrome->json, "name",
              event->kind == EVENT_STATE && event->name == NAME_NONE
                  ? activity_names[event->activity]
                  : names_text(chrome->listing->info->names, event->name));
    json_end(&chrome->json);
}

/* An activity or a region, from the event that began it. */
static void write_slice(Chrome *chrome, const Event *start, Nanos end) {
    bool is_state = start->kind == EVENT_STATE;
    if (is_state && end == start->time && start->activity != ACTIVITY_COLLECTIVE)
        return;
    begin_event(chrome, "X", start);
    write_microseconds(&chrome->json, "dur", end - start->time);
    end_event(chrome, is_state ? activity_names[start->activity] : "region", start);
}

/* The caller writes the arguments, and then calls end_arguments. */
static void begin_arguments(Json *json, const char *name) {
    json_word(json, "name", name);
    json_begin_object(json, "args", JSON_INLINE);
}

static void end_arguments(Json *json) {
    json_end(json);
    json_end(json);
}

static void write_track_names(Chrome *chrome, Rank rank) {
    static const char *const tracks[] = {[TRACK_ACTIVITY] = "activity", "messages", "regions"};
    Json *json = &chrome->json;
    begin_record(chrome, "M", rank, TRACK_ACTIVITY);
    begin_arguments(json, "process_name");
    write_rank(json, "name", rank >= 0 ? "rank " : "", rank);
    end_arguments(json);
    for (int track = TRACK_ACTIVITY; track <= TRACK_FIRST_THREAD; track++) {
        begin_record(chrome, "M", rank, track);
        begin_arguments(json, "thread_name");
        json_word(json, "name", tracks[track]);
        end_arguments(json);
    }
}

/* A viewer attaches a flow to the innermost slice at its time. So each end of a message is a slice
 * of one nanosecond, delayed until it overlaps no other. `end->time` is set to that time. */
static void write_message_end(Chrome *chrome, Event *end, Nanos earliest, bool has_flow) {
    Json *json = &chrome->json;
    Nanos *free_from = &chrome->free_from[rank_number(end->rank, chrome->ranks.rank_count)];
    Nanos real = end->time;
    end->time = GREATER(GREATER(real, earliest), *free_from);
    *free_from = end->time + LEAST_SPACING;
    begin_event(chrome, "X", end);
    json_number(json, "dur", "0.001");
    json_word(json, "cat", "message");
    begin_arguments(json, event_kind_names[end->kind]);
    write_rank(json, "peer", "", end->peer);
    json_integer(json, "tag", end->tag);
    json_integer(json, "bytes", (int64_t)end->bytes);
    json_integer(json, "comm", end->comm);
    if (end->time > real)
        json_integer(json, "shifted_ns", end->time - real);
    end_arguments(json);
    if (!has_flow)
        return;
    begin_event(chrome, end->kind == EVENT_SEND ? "s" : "f", end);
    json_integer(json, "id", (int64_t)end->id + 1);
    json_word(json, "bp", "e");
    json_word(json, "cat", "message");
    json_word(json, "name", "message");
    json_end(json);
}

/* A flow must end after it starts, so a receive that is too soon for that is written here too. */
static bool write_send(Chrome *chrome, Event send, const Message *message, Error *error) {
    write_message_end(chrome, &send, 0, message->receive != NANOS_NEVER);
    Nanos earliest = send.time + LEAST_SPACING;
    if (message->receive < message->send || message->receive >= earliest)
        return true;
    Event receive = send;
    receive.kind = EVENT_RECV;
    receive.time = message->receive;
    receive.rank = message->destination;
    receive.peer = message->source;
    write_message_end(chrome, &receive, earliest, true);
    return message->receive == message->send ||
           map_put(&chrome->received_early, message->id, 0, error);
}

static bool write_message_event(Chrome *chrome, Event event, Error *error) {
    if (event.kind == EVENT_ARRIVE || event.id == MESSAGE_NONE) {
        write_message_end(chrome, &event, 0, false);
        return true;
    }
    const Message *message = message_reader_get(chrome->messages, event.id, error);
    if (!message)
        return false;
    if (event.kind == EVENT_SEND)
        return write_send(chrome, event, message, error);
    if (message->receive != message->send && !map_remove(&chrome->received_early, event.id, NULL))
        write_message_end(chrome, &event, 0, true);
    return true;
}

static bool write_event(void *context, const Event *event, Error *error) {
    Chrome *chrome = context;
    Event before = rank_state_of(&chrome->ranks, event->rank)->state;
    if (before.activity == ACTIVITY_NONE)
        write_track_names(chrome, event->rank);
    if (!rank_states_update(&chrome->ranks, event, error) ||
        (event->kind <= EVENT_RECV && !write_message_event(chrome, *event, error)))
        return false;
    if (event->kind == EVENT_STATE && before.activity != ACTIVITY_NONE)
        write_slice(chrome, &before, event->time);
    if (event->kind == EVENT_LEAVE && chrome->ranks.left.kind == EVENT_ENTER)
        write_slice(chrome, &chrome->ranks.left, event->time);
    if (event->kind == EVENT_MARK) {
        begin_event(chrome, "i", event);
        json_word(&chrome->json, "s", "p");
        end_event(chrome, "mark", event);
    }
    return !chrome->json.failed || FAIL_SYSTEM(error, chrome->listing->stream_name, "write");
}

static void close_slices(Chrome *chrome, const RankState *rank) {
    if (rank->state.activity == ACTIVITY_NONE)
        return;
    Nanos end = chrome->listing->model.range.to;
    if (!rank_state_is_blocked(rank) || end < rank->latest)
        end = rank->latest;
    const Nesting *nesting = &chrome->ranks.nesting;
    for (const RegionStack *stack = nesting_stack(nesting, rank->stacks); stack;
         stack = nesting_stack(nesting, stack->next))
        for (size_t i = 0; i < stack->depth; i++)
            write_slice(chrome, &stack->regions[i].enter, end);
    write_slice(chrome, &rank->state, end);
}

static bool write_document(Chrome *chrome, Error *error) {
    const TraceListing *listing = chrome->listing;
    Json *json = &chrome->json;
    json_begin_object(json, NULL, JSON_INLINE);
    json_word(json, "displayTimeUnit", "ns");
    json_begin_array(json, "traceEvents", JSON_LINES);
    begin_record(chrome, "M", 0, TRACK_ACTIVITY);
    begin_arguments(json, "process_sort_index");
    json_integer(json, "sort_index", 0);
    end_arguments(json);
    if (!selection_events(listing->trace, &listing->model, write_event, chrome, listing->progress,
                          error))
        return false;
    for (size_t slot = 0; slot <= chrome->ranks.rank_count; slot++)
        close_slices(chrome, &chrome->ranks.of[slot]);
    json_end(json);
    json_end(json);
    return true;
}

bool dump_chrome(TraceListing *listing, Error *error) {
    Chrome chrome = {listing, .json = {listing->stream, JSON_COMPACT, terminal_clear_progress_for}};
    chrome.messages = message_reader_new(listing->trace, error);
    chrome.free_from = memory_new((size_t)listing->info->rank_count + 1, sizeof(Nanos), error);
    bool ok = chrome.messages && chrome.free_from &&
              rank_states_init(&chrome.ranks, listing->info, error) &&
              write_document(&chrome, error);
    rank_states_free(&chrome.ranks);
    message_reader_free(chrome.messages);
    map_free(&chrome.received_early);
    free(chrome.free_from);
    return ok;
}

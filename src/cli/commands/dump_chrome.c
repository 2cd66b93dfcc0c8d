/* A merged trace as trace-event JSON. A rank is a process with a track for its activity, one for
 * its messages, and one for the regions and marks of each thread. Times are in microseconds. */
#include "base/map.h"
#include "base/memory.h"
#include "base/minmax.h"
#include "cli/listing.h"
#include "text/json.h"
#include "trace/occupation.h"

#include <stdlib.h>

enum { TRACK_ACTIVITY = 1, TRACK_MESSAGES, TRACK_FIRST_THREAD };

/* Nanoseconds from one end of a message to the next on a track. A viewer may round one away. */
enum { LEAST_SPACING = 2 };

typedef struct {
    Listing *listing;
    Occupations ranks;
    MessageReader *messages;
    Nanos *free_from;   /* by rank number: where its track of messages has room */
    Map received_early; /* the ids of messages whose receives were written with their sends */
} Chrome;

static void write_number(Listing *listing, const char *before, int64_t number) {
    listing_text(listing, before);
    listing_number(listing, number);
}

static void write_microseconds(Listing *listing, const char *before, Nanos time) {
    write_number(listing, before, time / 1000);
    char *point = listing->at;
    listing_number(listing, 1000 + time % 1000);
    *point = '.';
}

/* Viewers keep the numbers 0 for the system, so those of processes and tracks start at 1. */
static void begin_record(const Chrome *chrome, const char *phase, Rank rank, int64_t track) {
    Listing *listing = chrome->listing;
    listing_text(listing, ",\n{\"ph\":\"");
    listing_text(listing, phase);
    write_number(listing, "\",\"pid\":", rank_number(rank, chrome->ranks.rank_count) + 1);
    write_number(listing, ",\"tid\":", track);
}

static void begin_event(const Chrome *chrome, const char *phase, const Event *event) {
    int64_t track = event->kind == EVENT_STATE  ? TRACK_ACTIVITY
                    : event->kind <= EVENT_RECV ? TRACK_MESSAGES
                                                : TRACK_FIRST_THREAD + event->thread;
    begin_record(chrome, phase, event->rank, track);
    write_microseconds(chrome->listing, ",\"ts\":", event->time);
}

static bool end_with(Listing *listing, const char *text, Error *error) {
    listing_text(listing, text);
    return listing_make_room(listing, error);
}

/* Ends a record with the event's name, or else with that of its activity. */
static bool end_with_name(Listing *listing, const Event *event, Error *error) {
    listing_text(listing, ",\"name\":");
    if (event->kind != EVENT_STATE || event->name != NAME_NONE)
        return listing_name(listing, event->name, json_write_text, error) &&
               end_with(listing, "}", error);
    listing_text(listing, "\"");
    listing_text(listing, activity_names[event->activity]);
    return end_with(listing, "\"}", error);
}

/* An activity or a region, from the event that began it. */
static bool write_slice(const Chrome *chrome, const Event *start, Nanos end, Error *error) {
    Listing *listing = chrome->listing;
    bool is_state = start->kind == EVENT_STATE;
    if (is_state && end == start->time && start->activity != ACTIVITY_COLLECTIVE)
        return true;
    begin_event(chrome, "X", start);
    write_microseconds(listing, ",\"dur\":", end - start->time);
    listing_text(listing, ",\"cat\":\"");
    listing_text(listing, is_state ? activity_names[start->activity] : "region");
    listing_text(listing, "\"");
    return end_with_name(listing, start, error);
}

static bool write_names(const Chrome *chrome, Rank rank, Error *error) {
    Listing *listing = chrome->listing;
    begin_record(chrome, "M", rank, TRACK_ACTIVITY);
    listing_text(listing, ",\"name\":\"process_name\",\"args\":{\"name\":\"");
    listing_text(listing, rank >= 0 ? "rank " : "");
    listing_rank(listing, rank);
    listing_text(listing, "\"}}");
    begin_record(chrome, "M", rank, TRACK_ACTIVITY);
    listing_text(listing, ",\"name\":\"thread_name\",\"args\":{\"name\":\"activity\"}}");
    begin_record(chrome, "M", rank, TRACK_MESSAGES);
    listing_text(listing, ",\"name\":\"thread_name\",\"args\":{\"name\":\"messages\"}}");
    begin_record(chrome, "M", rank, TRACK_FIRST_THREAD);
    return end_with(listing, ",\"name\":\"thread_name\",\"args\":{\"name\":\"regions\"}}", error);
}

/* A flow's end attaches to the innermost slice at its time, so each end of a message is a slice of
 * one nanosecond, and is put off until no other is in its way. `end` gets that time. */
static bool write_message_end(Chrome *chrome, Event *end, Nanos earliest, bool has_flow,
                              Error *error) {
    Listing *listing = chrome->listing;
    Nanos *free_from = &chrome->free_from[rank_number(end->rank, chrome->ranks.rank_count)];
    Nanos real = end->time;
    end->time = GREATER(GREATER(real, earliest), *free_from);
    *free_from = end->time + LEAST_SPACING;
    begin_event(chrome, "X", end);
    listing_text(listing, ",\"dur\":0.001,\"cat\":\"message\",\"name\":\"");
    listing_text(listing, event_kind_names[end->kind]);
    listing_text(listing, "\",\"args\":{\"peer\":\"");
    listing_rank(listing, end->peer);
    write_number(listing, "\",\"tag\":", end->tag);
    write_number(listing, ",\"bytes\":", (int64_t)end->bytes);
    write_number(listing, ",\"comm\":", end->comm);
    if (end->time > real)
        write_number(listing, ",\"shifted_ns\":", end->time - real);
    listing_text(listing, "}}");
    if (!has_flow)
        return listing_make_room(listing, error);
    begin_event(chrome, end->kind == EVENT_SEND ? "s" : "f", end);
    write_number(listing, ",\"id\":", (int64_t)end->id + 1);
    return end_with(listing, ",\"bp\":\"e\",\"cat\":\"message\",\"name\":\"message\"}", error);
}

/* A flow must end after it starts, so a receive that is too soon for that follows its send here. */
static bool write_send(Chrome *chrome, Event send, const Message *message, Error *error) {
    if (!write_message_end(chrome, &send, 0, message->receive != NANOS_NEVER, error))
        return false;
    Nanos earliest = send.time + LEAST_SPACING;
    if (message->receive < message->send || message->receive >= earliest)
        return true;
    Event receive = send;
    receive.kind = EVENT_RECV;
    receive.time = message->receive;
    receive.rank = message->destination;
    receive.peer = message->source;
    return write_message_end(chrome, &receive, earliest, true, error) &&
           (message->receive == message->send ||
            map_put(&chrome->received_early, message->id, 0, error));
}

static bool write_message_event(Chrome *chrome, Event event, Error *error) {
    if (event.kind == EVENT_ARRIVE || event.id == MESSAGE_NONE)
        return write_message_end(chrome, &event, 0, false, error);
    const Message *message = message_reader_get(chrome->messages, event.id, error);
    if (!message)
        return false;
    if (event.kind == EVENT_SEND)
        return write_send(chrome, event, message, error);
    return message->receive == message->send ||
           map_remove(&chrome->received_early, event.id, NULL) ||
           write_message_end(chrome, &event, 0, true, error);
}

/* The ranks have taken the event in. `before` is the state that its own was in. */
static bool write_event(Chrome *chrome, const Event *before, const Event *event, Error *error) {
    const Event *left = &chrome->ranks.left;
    switch (event->kind) {
    case EVENT_SEND:
    case EVENT_ARRIVE:
    case EVENT_RECV:
        return write_message_event(chrome, *event, error);
    case EVENT_STATE:
        return before->activity == ACTIVITY_NONE || write_slice(chrome, before, event->time, error);
    case EVENT_LEAVE:
        return left->kind != EVENT_ENTER || write_slice(chrome, left, event->time, error);
    case EVENT_MARK:
        begin_event(chrome, "i", event);
        listing_text(chrome->listing, ",\"s\":\"p\",\"cat\":\"mark\"");
        return end_with_name(chrome->listing, event, error);
    default:
        return true;
    }
}

static bool take_event(void *context, const Event *event, Error *error) {
    Chrome *chrome = context;
    Event before = occupation_of(&chrome->ranks, event->rank)->state;
    return (before.activity != ACTIVITY_NONE || write_names(chrome, event->rank, error)) &&
           occupations_update(&chrome->ranks, event, error) &&
           write_event(chrome, &before, event, error);
}

static bool close_slices(const Chrome *chrome, const Occupation *rank, Error *error) {
    if (rank->state.activity == ACTIVITY_NONE)
        return true;
    Nanos end = chrome->listing->model.range.to;
    if (!occupation_is_stuck(rank) || end < rank->latest)
        end = rank->latest;
    const Nesting *nesting = &chrome->ranks.nesting;
    for (const RegionStack *stack = nesting_stack(nesting, rank->stacks); stack;
         stack = nesting_stack(nesting, stack->next))
        for (size_t i = 0; i < stack->depth; i++)
            if (!write_slice(chrome, &stack->regions[i].enter, end, error))
                return false;
    return write_slice(chrome, &rank->state, end, error);
}

bool dump_chrome(Listing *listing, Error *error) {
    /* The first record says nothing new, but lets every other one start with a comma. */
    listing_text(listing, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
                          "{\"ph\":\"M\",\"pid\":1,\"tid\":1,\"name\":\"process_sort_index\","
                          "\"args\":{\"sort_index\":0}}");
    Chrome chrome = {listing, .messages = message_reader_new(listing->trace, error)};
    chrome.free_from = memory_new((size_t)listing->info->rank_count + 1, sizeof(Nanos), error);
    bool ok = chrome.messages && chrome.free_from &&
              occupations_init(&chrome.ranks, listing->info, error) &&
              selection_events(listing->trace, &listing->model, take_event, &chrome,
                               listing->progress, error);
    for (size_t slot = 0; ok && slot <= chrome.ranks.rank_count; slot++)
        ok = close_slices(&chrome, &chrome.ranks.of[slot], error);
    occupations_free(&chrome.ranks);
    message_reader_free(chrome.messages);
    map_free(&chrome.received_early);
    free(chrome.free_from);
    return ok && end_with(listing, "\n]}\n", error);
}

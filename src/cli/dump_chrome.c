/* A merged trace as trace-event JSON. A rank is a process with a track for its activity, one for
 * its messages, and one for the regions and marks of each thread. Times are in microseconds. */
#include "base/json.h"
#include "cli/listing.h"
#include "trace/occupation.h"

enum { TRACK_ACTIVITY = 1, TRACK_MESSAGES, TRACK_FIRST_THREAD };

typedef struct {
    Listing *listing;
    Occupations ranks;
    MessageReader *messages;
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

/* A flow's ends attach to slices, so each end of a message is a slice of one nanosecond. */
static bool write_message_end(const Chrome *chrome, const Event *event, Error *error) {
    Listing *listing = chrome->listing;
    begin_event(chrome, "X", event);
    listing_text(listing, ",\"dur\":0.001,\"cat\":\"message\",\"name\":\"");
    listing_text(listing, event_kind_names[event->kind]);
    listing_text(listing, "\",\"args\":{\"peer\":\"");
    listing_rank(listing, event->peer);
    write_number(listing, "\",\"tag\":", event->tag);
    write_number(listing, ",\"bytes\":", (int64_t)event->bytes);
    write_number(listing, ",\"comm\":", event->comm);
    listing_text(listing, "}}");

    bool has_flow = event->kind == EVENT_RECV && event->id != MESSAGE_NONE;
    if (event->kind == EVENT_SEND && event->id != MESSAGE_NONE) {
        const Message *message = message_reader_get(chrome->messages, event->id, error);
        if (!message)
            return false;
        has_flow = message->receive != NANOS_NEVER;
    }
    if (!has_flow)
        return listing_make_room(listing, error);
    begin_event(chrome, event->kind == EVENT_SEND ? "s" : "f", event);
    write_number(listing, ",\"id\":", (int64_t)event->id + 1);
    return end_with(listing, ",\"bp\":\"e\",\"cat\":\"message\",\"name\":\"message\"}", error);
}

/* The ranks have taken the event in. `before` is the state that its own was in. */
static bool write_event(const Chrome *chrome, const Event *before, const Event *event,
                        Error *error) {
    const Event *left = &chrome->ranks.left;
    switch (event->kind) {
    case EVENT_SEND:
    case EVENT_ARRIVE:
    case EVENT_RECV:
        return write_message_end(chrome, event, error);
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
    if (!chrome.messages)
        return false;
    bool ok = occupations_init(&chrome.ranks, listing->info, error) &&
              selection_events(listing->trace, &listing->model, take_event, &chrome,
                               listing->progress, error);
    for (size_t slot = 0; ok && slot <= chrome.ranks.rank_count; slot++)
        ok = close_slices(&chrome, &chrome.ranks.of[slot], error);
    occupations_free(&chrome.ranks);
    message_reader_free(chrome.messages);
    return ok && end_with(listing, "\n]}\n", error);
}

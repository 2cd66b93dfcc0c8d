#include "formats/tau/events.h"

#include "base/memory.h"
#include "formats/context/line_loop.h"

#include <stdlib.h>
#include <string.h>

enum { TAG_SEND = -7, TAG_RECEIVE = -8, ID_SEND = 60007, ID_RECEIVE = 60008 };

static bool add_event(TauEvents *events, int64_t id, const TauEvent *event, Error *error) {
    if (!ARRAY_RESERVE(events->events, events->capacity, events->count + 1, error) ||
        !map_put(&events->positions, (uint64_t)id, events->count, error))
        return false;
    events->events[events->count++] = *event;
    return true;
}

/* The name runs from the first quote to the last, or in old files is one word. */
static bool take_name(Span *rest, Span *name) {
    *rest = span_trim(*rest);
    if (rest->length == 0 || rest->start[0] != '"')
        return span_next_word(rest, name);
    size_t close = rest->length - 1;
    while (rest->start[close] != '"')
        close--;
    if (close == 0)
        return false;
    *name = span_trim((Span){rest->start + 1, close - 1});
    *rest = (Span){rest->start + close + 1, rest->length - close - 1};
    return true;
}

/* Takes the place off a name such as "main [{wave.c} {160,0}]". */
static void take_location(Span *name, Span *file, uint32_t *line) {
    const char *end = name->start + name->length, *open = name->start;
    while (open + 1 < end && (open[0] != '[' || open[1] != '{'))
        open++;
    const char *close = open + 1 < end ? memchr(open, '}', (size_t)(end - open)) : NULL;
    if (!close || open == name->start)
        return;
    *name = span_trim((Span){name->start, (size_t)(open - name->start)});
    *file = (Span){open + 2, (size_t)(close - open - 2)};
    Span rest = span_trim((Span){close + 1, (size_t)(end - close - 1)}), digits;
    int64_t number;
    if (span_next_field(&rest, ',', &digits) && span_starts_with(digits, "{") &&
        number_parse_integer((Span){digits.start + 1, digits.length - 1}, 0, UINT32_MAX, &number))
        *line = (uint32_t)number;
}

static bool describe_function(TauEvents *events, Span group, Span name, CallInfo *call,
                              Error *error) {
    Span file = span_of("");
    uint32_t line = 0;
    take_location(&name, &file, &line);
    const char *arguments = memchr(name.start, '(', name.length);
    if (arguments && span_starts_with(name, "MPI_"))
        name.length = (size_t)(arguments - name.start);
    if (!call_of_function(events->reader, name, call, error))
        return false;
    /* The tracer's own only function writes out its buffer. */
    if (call->activity == ACTIVITY_COMPUTE &&
        (span_is(group, "TAU_IO") || span_is(group, "TRACER")))
        call->activity = ACTIVITY_IO;
    events->makes_subgroups |= (call->traits & CALL_SUBGROUP) != 0;
    call->line = line;
    return file.length == 0 || reader_intern(events->reader, file, &call->file, error);
}

/* The count in the first line is wrong in per-node files, and so is not used. */
static LineVerdict read_definition(void *context, const Line *line, Error *error) {
    TauEvents *events = context;
    Span rest = line->text, id_text, group, tag_text, name, kind;
    if (line->number == 1 || !span_next_word(&rest, &id_text) || id_text.start[0] == '#')
        return LINE_GOOD;
    int64_t id, tag;
    if (!number_parse_integer(id_text, INT64_MIN, INT64_MAX, &id) || !span_next_word(&rest, &group))
        return BAD_LINE(error, "an event's definition must start with its id and its group");
    /* A group may be several, as in "MPI | IO". */
    bool has_tag = false;
    while (!has_tag && span_next_word(&rest, &tag_text))
        has_tag = number_parse_integer(tag_text, INT64_MIN, INT64_MAX, &tag);
    if (!has_tag || !take_name(&rest, &name))
        return BAD_LINE(error, "an event's definition lacks its tag or its name");

    TauEvent event = {TAU_OTHER};
    if (span_next_word(&rest, &kind) && span_is(kind, "EntryExit"))
        event.meaning = TAU_FUNCTION;
    else if (tag == TAG_SEND || tag == TAG_RECEIVE)
        event.meaning = tag == TAG_SEND ? TAU_SEND : TAU_RECEIVE;
    else if (span_starts_with(name, "Message size for "))
        event.meaning = TAU_COLLECTIVE_SIZE;
    return line_fatal_unless((event.meaning != TAU_FUNCTION ||
                              describe_function(events, group, name, &event.call, error)) &&
                             add_event(events, id, &event, error));
}

bool tau_events_read(TauEvents *events, const char *path, Error *error) {
    return reader_read_companion(events->reader, path, read_definition, events, error);
}

bool tau_events_assume(TauEvents *events, Error *error) {
    return add_event(events, ID_SEND, &(TauEvent){TAU_SEND}, error) &&
           add_event(events, ID_RECEIVE, &(TauEvent){TAU_RECEIVE}, error);
}

const TauEvent *tau_events_find(const TauEvents *events, int64_t id) {
    const uint64_t *position = map_find(&events->positions, (uint64_t)id);
    return position ? &events->events[*position] : NULL;
}

void tau_events_free(TauEvents *events) {
    map_free(&events->positions);
    free(events->events);
}

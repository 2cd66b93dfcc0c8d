/* The rows of the event log. */
#include "inspect/inspect.h"

#include "base/memory.h"
#include "base/minmax.h"

#include <inttypes.h>
#include <stdlib.h>

/* How far a filter may make us look for events to show, on either side of the clock. */
enum { MOST_SCANNED = 5000 };

static const SheetColumns columns = {{0.18, 0.09, 0.03, 0.12, 0.58}, {true, true}};

void inspect_event_heads(Sheet *sheet, const char *last) {
    sheet_add(sheet, ROW_HEADING, &columns, "Time\tRank\t\tEvent\t%s", last);
}

static bool has_message(const Event *event) {
    return event->kind <= EVENT_CANCEL && event->id != MESSAGE_NONE;
}

static void describe(const Event *event, const Names *names, char *text, size_t size) {
    const char *name = names_text(names, event->name);
    if (event->kind <= EVENT_RECV) {
        text_append(text, size, "%s %s · %s · tag %" PRId32 "%s",
                    event->kind == EVENT_SEND ? "to" : "from", inspect_rank_text(event->peer).text,
                    number_bytes((double)event->bytes).text, event->tag,
                    has_message(event) ? "" : " · never sent");
    } else if (event->kind <= EVENT_CANCEL) {
        text_append(text, size, "request %" PRIu64, event->request);
    } else if (event->kind == EVENT_STATE) {
        text_append(text, size, "%s%s%s", activity_names[event->activity], *name ? " · " : "",
                    name);
        if (event->peer != RANK_NONE)
            text_append(text, size, " %s %s", event->activity == ACTIVITY_WAIT ? "for" : "· root",
                        inspect_rank_text(event->peer).text);
    } else {
        text_append(text, size, "%s", name);
    }
    if (event->file != NAME_NONE)
        text_append(text, size, " · %s:%" PRIu32, names_text(names, event->file), event->line);
}

static void add_event(const Index *index, const Event *event, RowStyle style, Sheet *sheet) {
    const TraceInfo *info = trace_info(index_trace(index));
    char details[512] = "";
    describe(event, info->names, details, sizeof details);
    SheetRow *row =
        sheet_add(sheet, style, &columns, "%s\t%s\t\t%s\t%s",
                  nanos_clock(event->time, info->duration, 1).text,
                  inspect_rank_text(event->rank).text, event_kind_names[event->kind], details);
    row->time = event->time;
    row->target = (Target){.kind = TARGET_NODE,
                           .node = placement_node(&index_model(index)->placement, event->rank)};
    if (has_message(event))
        row->message = event->id;
}

/* The events to show, in a ring that keeps the last ones. */
typedef struct {
    Event *events;
    size_t most, count;
} EventRing;

/* Reads up to `scanned` events, or until `wanted` have been kept. */
static bool collect(const Model *model, EventReader *events, MessageReader *messages,
                    uint64_t scanned, size_t wanted, EventRing *ring, Error *error) {
    for (; scanned > 0 && ring->count < wanted; scanned--) {
        const Event *event;
        Next next = event_reader_next(events, &event, error);
        if (next != NEXT_ITEM)
            return next == NEXT_END;
        if (model->filter && has_message(event)) {
            const Message *message = message_reader_get(messages, event->id, error);
            if (!message)
                return false;
            if (!model_selects(model, message))
                continue;
        }
        ring->events[ring->count++ % ring->most] = *event;
    }
    return true;
}

static void add_more(Sheet *sheet, const char *which) {
    sheet_add(sheet, ROW_FAINT, &columns, "\t\t\t\t%s events…", which)->is_more = true;
}

static bool list_events(const Index *index, EventReader *events, MessageReader *messages,
                        EventRing before, EventRing after, Sheet *sheet, size_t *past,
                        Error *error) {
    const Model *model = index_model(index);
    uint64_t position = event_reader_position(events);
    uint64_t reach = model->filter ? sheet_limit(sheet, MOST_SCANNED) : before.most;
    uint64_t back = LESSER(position, reach);
    const Event *next;
    if (!event_reader_seek(events, position - back, error) ||
        !collect(model, events, messages, back, SIZE_MAX, &before, error) ||
        !collect(model, events, messages, reach, after.most, &after, error))
        return false;

    size_t first = sheet->count, shown = LESSER(before.count, before.most);
    if (back < position || shown < before.count)
        add_more(sheet, "earlier");
    for (size_t i = before.count - shown; i < before.count; i++)
        add_event(index, &before.events[i % before.most],
                  i + 1 == before.count ? ROW_STRONG : ROW_PLAIN, sheet);
    *past = sheet->count - first;
    for (size_t i = 0; i < after.count; i++)
        add_event(index, &after.events[i], ROW_FAINT, sheet);
    Next following = event_reader_next(events, &next, error);
    if (following == NEXT_ITEM)
        add_more(sheet, "later");
    return following != NEXT_FAILED && sheet_check(sheet, error);
}

bool inspect_events(const Index *index, EventReader *events, MessageReader *messages, Nanos time,
                    Sheet *sheet, size_t *past, Error *error) {
    size_t before = sheet_limit(sheet, INSPECT_EVENTS_BEFORE);
    size_t after = sheet_limit(sheet, INSPECT_EVENTS_AFTER);
    Event *room = memory_new(before + after, sizeof *room, error);
    bool ok = room && event_reader_seek_time(events, time + 1, error) &&
              list_events(index, events, messages, (EventRing){room, before},
                          (EventRing){room + before, after}, sheet, past, error);
    free(room);
    return ok;
}

#include "formats/paje/syntax.h"

#include "base/hints.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define BIT(field) (1u << (field))

enum {
    DEFINITION = BIT(PAJE_NAME) | BIT(PAJE_TYPE),
    TIMED_RECORD = BIT(PAJE_TIME) | BIT(PAJE_TYPE) | BIT(PAJE_CONTAINER),
};

static const struct {
    const char *name;
    unsigned needed;
} events[PAJE_UNKNOWN_EVENT + 1] = {
    [PAJE_DEFINE_CONTAINER_TYPE] = {"PajeDefineContainerType", DEFINITION},
    [PAJE_DEFINE_STATE_TYPE] = {"PajeDefineStateType", DEFINITION},
    [PAJE_DEFINE_EVENT_TYPE] = {"PajeDefineEventType", DEFINITION},
    [PAJE_DEFINE_VARIABLE_TYPE] = {"PajeDefineVariableType", DEFINITION},
    [PAJE_DEFINE_LINK_TYPE] = {"PajeDefineLinkType", DEFINITION | BIT(PAJE_START) | BIT(PAJE_END)},
    [PAJE_DEFINE_VALUE] = {"PajeDefineEntityValue", DEFINITION},
    [PAJE_CREATE_CONTAINER] = {"PajeCreateContainer", TIMED_RECORD | BIT(PAJE_NAME)},
    [PAJE_DESTROY_CONTAINER] = {"PajeDestroyContainer", BIT(PAJE_TIME) | BIT(PAJE_NAME)},
    [PAJE_SET_STATE] = {"PajeSetState", TIMED_RECORD | BIT(PAJE_VALUE)},
    [PAJE_PUSH_STATE] = {"PajePushState", TIMED_RECORD | BIT(PAJE_VALUE)},
    [PAJE_POP_STATE] = {"PajePopState", TIMED_RECORD},
    [PAJE_RESET_STATE] = {"PajeResetState", TIMED_RECORD},
    [PAJE_START_LINK] = {"PajeStartLink", TIMED_RECORD | BIT(PAJE_START) | BIT(PAJE_KEY)},
    [PAJE_END_LINK] = {"PajeEndLink", TIMED_RECORD | BIT(PAJE_END) | BIT(PAJE_KEY)},
    [PAJE_NEW_EVENT] = {"PajeNewEvent", TIMED_RECORD | BIT(PAJE_VALUE)},
    [PAJE_SET_VARIABLE] = {"PajeSetVariable", TIMED_RECORD},
    [PAJE_ADD_VARIABLE] = {"PajeAddVariable", TIMED_RECORD},
    [PAJE_SUB_VARIABLE] = {"PajeSubVariable", TIMED_RECORD},
    [PAJE_TRACE_FILE] = {"PajeTraceFile", 0},
    [PAJE_UNKNOWN_EVENT] = {"", 0},
};

/* Today's name comes first, then older ones and those of other writers. */
static const char *const field_names[PAJE_UNUSED_FIELD] = {
    [PAJE_TIME] = "Time",
    [PAJE_NAME] = "Name",
    [PAJE_ALIAS] = "Alias",
    [PAJE_TYPE] = "Type ContainerType EntityType",
    [PAJE_CONTAINER] = "Container",
    [PAJE_VALUE] = "Value",
    [PAJE_KEY] = "Key",
    [PAJE_START] = "StartContainer StartContainerType SourceContainer SourceContainerType",
    [PAJE_END] = "EndContainer EndContainerType DestContainer DestContainerType",
    [PAJE_SIZE] = "Size",
    [PAJE_TAG] = "Tag MPITag",
    [PAJE_FILE] = "File Filename Fname",
    [PAJE_LINE] = "Line Linenumber Fnumber",
};

/* The top bit keeps it apart from the keys of short tokens. */
uint64_t paje_long_key(Span token) {
    return XXH3_64bits(token.start, token.length) | UINT64_C(1) << 63;
}

/* The first blank or control character, found eight bytes at a time. A NUL ends every line. */
static inline const char *find_blank(const char *at) {
    for (;; at += 8) {
        uint64_t bytes = bytewise_load(at);
        uint64_t blanks = (bytes - EACH_BYTE(0x21)) & ~bytes & EACH_BYTE(0x80);
        if (blanks)
            return at + __builtin_ctzll(blanks) / 8;
    }
}

/* A quote that is never closed gives no token. */
static inline bool next_token(const char **cursor, const char *end, Span *token) {
    const char *at = *cursor;
    while (at < end && (unsigned char)*at <= ' ')
        at++;
    if (at >= end || *at == '#')
        return false;
    const char *stop = *at == '"' ? memchr(at + 1, '"', (size_t)(end - at - 1)) : find_blank(at);
    if (!stop)
        return false;
    at += *at == '"';
    *token = (Span){at, (size_t)(stop - at)};
    *cursor = stop + 1;
    return true;
}

static PajeField field_named(Span name) {
    for (unsigned field = 0; field < PAJE_UNUSED_FIELD; field++) {
        Span rest = span_of(field_names[field]), word;
        while (span_next_word(&rest, &word))
            if (word.length == name.length && strncasecmp(word.start, name.start, name.length) == 0)
                return (PajeField)field;
    }
    return PAJE_UNUSED_FIELD;
}

static LineVerdict begin_layout(PajeSyntax *syntax, const char *at, const char *end, Error *error) {
    Span name, id;
    if (!next_token(&at, end, &name) || !next_token(&at, end, &id))
        return BAD_LINE(error, "%%EventDef needs the event's name and its number");
    unsigned event = 0;
    while (event < PAJE_UNKNOWN_EVENT && !span_is(name, events[event].name))
        event++;
    syntax->draft = (PajeLayout){.event = (PajeEvent)event};
    syntax->draft_id = paje_key(id);
    syntax->defining = true;
    return LINE_GOOD;
}

/* Whether the layout has just these fields, and after them only unused ones. */
static bool has_fields(const PajeLayout *layout, const uint8_t *fields, unsigned count) {
    for (unsigned i = 0; i < layout->count; i++)
        if (layout->fields[i] != (i < count ? fields[i] : PAJE_UNUSED_FIELD))
            return false;
    return layout->count >= count;
}

static PajeOrder order_of(const PajeLayout *layout) {
    PajeEvent event = layout->event;
    uint8_t usual[] = {PAJE_TIME,
                       PAJE_TYPE,
                       PAJE_CONTAINER,
                       PAJE_VALUE,
                       event == PAJE_START_LINK ? PAJE_START : PAJE_END,
                       PAJE_KEY,
                       PAJE_SIZE};
    if (event == PAJE_START_LINK || event == PAJE_END_LINK)
        return has_fields(layout, usual, 7)   ? PAJE_ORDER_SIZED_LINK
               : has_fields(layout, usual, 6) ? PAJE_ORDER_LINK
                                              : PAJE_ORDER_OTHER;
    bool is_state = event >= PAJE_SET_STATE && event <= PAJE_RESET_STATE;
    return is_state && layout->needed <= 4 && has_fields(layout, usual, layout->needed)
               ? PAJE_ORDER_STATE
               : PAJE_ORDER_OTHER;
}

static LineVerdict end_layout(PajeSyntax *syntax, Error *error) {
    PajeLayout *layout = &syntax->draft;
    unsigned missing = events[layout->event].needed;
    syntax->defining = false;
    for (unsigned i = 0; i < layout->count; i++) {
        if (missing & BIT(layout->fields[i]))
            layout->needed = i + 1;
        missing &= ~BIT(layout->fields[i]);
    }
    if (missing) {
        const char *names = field_names[__builtin_ctz(missing)];
        return BAD_LINE(error, "%s is defined without the field %.*s", events[layout->event].name,
                        (int)strcspn(names, " "), names);
    }
    layout->order = order_of(layout);
    if (!ARRAY_RESERVE(syntax->layouts, syntax->capacity, syntax->count + 1, error) ||
        !map_put(&syntax->ids, syntax->draft_id, syntax->count + 1, error))
        return LINE_FATAL;
    syntax->layouts[syntax->count++] = *layout;
    if (paje_short_id_slot(syntax->draft_id) < PAJE_SHORT_IDS)
        syntax->short_ids[paje_short_id_slot(syntax->draft_id)] = (uint32_t)syntax->count;
    return LINE_GOOD;
}

/* `at` is just after the per cent sign. */
static LineVerdict parse_layout_line(PajeSyntax *syntax, const char *at, const char *end,
                                     Error *error) {
    Span word;
    if (!next_token(&at, end, &word))
        return LINE_GOOD;
    if (span_is(word, "EventDef"))
        return begin_layout(syntax, at, end, error);
    if (!syntax->defining)
        return BAD_LINE(error, "'%.*s' stands outside any %%EventDef", SPAN_SHOWN(word));
    if (span_is(word, "EndEventDef"))
        return end_layout(syntax, error);
    if (syntax->draft.count == PAJE_MOST_FIELDS)
        return BAD_LINE(error, "an event has more than %d fields", PAJE_MOST_FIELDS);
    syntax->draft.fields[syntax->draft.count++] = (uint8_t)field_named(word);
    return LINE_GOOD;
}

static inline void begin_record(PajeRecord *record, const PajeLayout *layout, const char *end) {
    record->event = layout->event;
    static const PajeField optional[] = {PAJE_ALIAS, PAJE_VALUE, PAJE_SIZE,
                                         PAJE_TAG,   PAJE_FILE,  PAJE_LINE};
#pragma GCC unroll 6
    for (size_t i = 0; i < COUNT_OF(optional); i++)
        record->fields[optional[i]] = (Span){end, 0};
}

/* The usual record is short, whole, and has no quotes or comment. Its tokens are all found at once,
 * as the edges in a mask of its bytes. False for any other line. */
INLINED bool split_plain(const PajeSyntax *syntax, Span text, PajeRecord *record) {
    if (text.length >= 64)
        return false;
    uint64_t blanks = UINT64_MAX << text.length, marks = 0;
    for (size_t at = 0; at < text.length; at += BYTEWISE_MASK_BYTES) {
        blanks |= bytewise_mask(text.start + at, 0, ' ') << at;
        marks |= bytewise_mask(text.start + at, '"', '%') << at;
    }
    uint64_t starts = ~blanks & blanks << 1, ends = blanks & ~blanks << 1;
    if ((blanks | marks) & 1 || starts & marks)
        return false;
    const PajeLayout *layout =
        paje_find_layout(syntax, (Span){text.start, (size_t)__builtin_ctzll(ends)});
    if (!layout)
        return false;
    begin_record(record, layout, text.start + text.length);
    const uint8_t *field = layout->fields, *last = field + layout->count;
    for (; starts && field < last; starts &= starts - 1) {
        ends &= ends - 1;
        unsigned start = (unsigned)__builtin_ctzll(starts), end = (unsigned)__builtin_ctzll(ends);
        record->fields[*field++] = (Span){text.start + start, end - start};
    }
    return field == last;
}

NOT_INLINED LineVerdict parse_any(PajeSyntax *syntax, const Line *line, PajeRecord *record,
                                  Error *error) {
    const char *at = line->text.start, *end = at + line->text.length;
    Span id;
    record->event = PAJE_NO_EVENT;
    if (!next_token(&at, end, &id))
        return LINE_GOOD;
    if (*id.start == '%')
        return parse_layout_line(syntax, id.start + 1, end, error);
    const PajeLayout *layout = paje_find_layout(syntax, id);
    if (!layout)
        return BAD_LINE(error, "no %%EventDef defines the event '%.*s'", SPAN_SHOWN(id));

    begin_record(record, layout, end);
    unsigned count = 0;
    while (count < layout->count && next_token(&at, end, &record->fields[layout->fields[count]]))
        count++;
    /* Writers leave out extra fields at the end, but on a last line that is a sign of a cut. */
    if (count < (line->unfinished ? layout->count : layout->needed))
        return BAD_LINE(error, "%s has %u of its %u fields", events[layout->event].name, count,
                        layout->count);
    return LINE_GOOD;
}

LineVerdict paje_parse(PajeSyntax *syntax, const Line *line, PajeRecord *record, Error *error) {
    return split_plain(syntax, line->text, record) ? LINE_GOOD
                                                   : parse_any(syntax, line, record, error);
}

void paje_syntax_free(PajeSyntax *syntax) {
    free(syntax->layouts);
    map_free(&syntax->ids);
}

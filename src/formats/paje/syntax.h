/* The syntax of Paje: tokens, and the record layouts that a file declares for itself. */
#ifndef SEECUBE_FORMATS_PAJE_SYNTAX_H
#define SEECUBE_FORMATS_PAJE_SYNTAX_H

#include "base/map.h"
#include "formats/context/reader_context.h"
#include "text/bytewise.h"

typedef enum {
    PAJE_DEFINE_CONTAINER_TYPE,
    PAJE_DEFINE_STATE_TYPE,
    PAJE_DEFINE_EVENT_TYPE,
    PAJE_DEFINE_VARIABLE_TYPE,
    PAJE_DEFINE_LINK_TYPE,
    PAJE_DEFINE_VALUE,
    PAJE_CREATE_CONTAINER,
    PAJE_DESTROY_CONTAINER,
    PAJE_SET_STATE,
    PAJE_PUSH_STATE,
    PAJE_POP_STATE,
    PAJE_RESET_STATE,
    PAJE_START_LINK,
    PAJE_END_LINK,
    PAJE_NEW_EVENT,
    PAJE_SET_VARIABLE,
    PAJE_ADD_VARIABLE,
    PAJE_SUB_VARIABLE,
    PAJE_TRACE_FILE,
    PAJE_UNKNOWN_EVENT,
    PAJE_NO_EVENT, /* a blank line, a comment or part of a layout */
} PajeEvent;

typedef enum {
    PAJE_TIME,
    PAJE_NAME,
    PAJE_ALIAS,
    PAJE_TYPE,
    PAJE_CONTAINER,
    PAJE_VALUE,
    PAJE_KEY,
    PAJE_START, /* a link's container, or for a link type its type */
    PAJE_END,
    PAJE_SIZE,
    PAJE_TAG,
    PAJE_FILE,
    PAJE_LINE,
    PAJE_UNUSED_FIELD,
    PAJE_FIELD_COUNT
} PajeField;

enum { PAJE_MOST_FIELDS = 64, PAJE_SHORT_IDS = 512 };

/* Most writers give the fields of the most frequent records in the order of Paje's manual. */
typedef enum {
    PAJE_ORDER_OTHER,
    PAJE_ORDER_STATE,      /* Time, Type, Container, and Value if the event needs one */
    PAJE_ORDER_LINK,       /* Time, Type, Container, Value, the container at this end, Key */
    PAJE_ORDER_SIZED_LINK, /* the same, and Size */
} PajeOrder;

typedef struct {
    PajeEvent event;
    uint8_t fields[PAJE_MOST_FIELDS]; /* PajeField */
    PajeOrder order;
    unsigned count;
    unsigned needed; /* tokens up to the last field that the event cannot do without */
} PajeLayout;

/* Zeroed, it is empty and ready. */
typedef struct {
    PajeLayout *layouts;
    size_t count, capacity;
    Map ids;                            /* key of an id to position + 1 */
    uint32_t short_ids[PAJE_SHORT_IDS]; /* the same for ids of one or two digits */
    bool defining;                      /* `draft` is open */
    PajeLayout draft;
    uint64_t draft_id;
} PajeSyntax;

/* A field that the line lacks is empty. The spans point into the line. */
typedef struct {
    PajeEvent event;
    Span fields[PAJE_FIELD_COUNT];
} PajeRecord;

/* Takes in a line of a layout, or splits a record. */
LineVerdict paje_parse(PajeSyntax *syntax, const Line *line, PajeRecord *record, Error *error);
void paje_syntax_free(PajeSyntax *syntax);

uint64_t paje_long_key(Span token);

/* Returns the key that stands for a token in maps: its bytes if it is short, and otherwise their
 * hash. It reads eight bytes from the start of the token, which is safe within a Line. */
static inline uint64_t paje_key(Span token) {
    if (token.length > 7)
        return paje_long_key(token);
    return bytewise_load(token.start) & bytewise_lowest((unsigned)token.length);
}

/* The slot in `short_ids` for the key of one or two digits, or PAJE_SHORT_IDS. */
static inline size_t paje_short_id_slot(uint64_t key) {
    if ((key | 0x0f0f) != 0x3f3f && (key | 0x0f) != 0x3f)
        return PAJE_SHORT_IDS;
    return (key >> 4 & 0x1f0) | (key & 0x0f);
}

/* NULL if there is none for the id. */
static inline const PajeLayout *paje_find_layout(const PajeSyntax *syntax, Span id) {
    uint64_t key = paje_key(id), position;
    if (paje_short_id_slot(key) < PAJE_SHORT_IDS) {
        position = syntax->short_ids[paje_short_id_slot(key)];
    } else {
        const uint64_t *found = map_find(&syntax->ids, key);
        position = found ? *found : 0;
    }
    return position > 0 ? &syntax->layouts[position - 1] : NULL;
}

#endif

/* Turns the fields of one record, as text, into an event. Tables and described traces share it, so
 * a value means the same in both. */
#ifndef SEECUBE_FORMATS_FIELDS_RECORD_H
#define SEECUBE_FORMATS_FIELDS_RECORD_H

#include "formats/fields/calendar.h"

typedef enum {
    FIELD_TIME,
    FIELD_NODE,
    FIELD_EVENT,
    FIELD_PEER,
    FIELD_TAG,
    FIELD_BYTES,
    FIELD_COMM,
    FIELD_NAME,
    FIELD_ID,
    FIELD_REQUEST,
    FIELD_OP,
    FIELD_THREAD,
    FIELD_FILE,
    FIELD_LINE,
    FIELD_COUNT
} Field;

extern const char *const field_names[FIELD_COUNT];

enum { SECONDS_SCALE = 9 }; /* the time_scale of seconds */

typedef struct RecordRules RecordRules;

/* How one file's records are to be read. */
struct RecordRules {
    ReaderContext *reader;
    const char *path;
    int time_scale;           /* the power of ten that turns a time into nanoseconds */
    Rank file_rank;           /* of a record with no node; RANK_NONE if it must have one */
    char decimal;             /* '.' or ',', or 0 until the file has shown which */
    bool decimal_is_declared; /* and not only seen */
    int64_t size_unit;        /* the bytes in a size's unit; 0 stands for 1 */
    Nanos time_fraction;      /* added to a time of day or a date; a description may have one */
    DayTracker days;          /* owned */

    /* A bit for each field whose column was only inferred from its title. A value that makes no
     * sense there is left out with a warning, and is no fault of the record. */
    unsigned inferred_fields;

    /* Asked, while `decimal` is 0, about a value such as 1,250 that has `mark` in it. It sets
     * `decimal` if it can tell. May be NULL. */
    void (*infer_decimal)(RecordRules *rules, char mark, Field field);
    void *context;
};

/* Hands the event to the intake. An absent field is empty. As for a LineParser, LINE_BAD leaves
 * only the cause in `error`. */
LineVerdict record_deliver(RecordRules *rules, const Span fields[FIELD_COUNT], uint64_t line,
                           Error *error);

/* Gives records with no node the one in the file's name, where node 0 is called `first`. */
bool record_take_node_from_name(RecordRules *rules, int64_t first, uint64_t line, Error *error);

/* These take any letter case. */
bool record_parse_kind(Span word, EventKind *kind, Error *error);
bool record_parse_activity(Span word, Activity *activity, Error *error);

#endif

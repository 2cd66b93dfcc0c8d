/* Turns the text fields of one record into an event. Tables and described traces share this code,
 * so that a value means the same in both. */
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

/* How to read one file's records. Pointers are borrowed. */
struct RecordRules {
    ReaderContext *reader;
    const char *path;
    int time_scale;           /* the power of ten that turns a time into nanoseconds */
    Rank file_rank;           /* of a record with no node; RANK_NONE if it must have one */
    char decimal;             /* '.' or ',', or 0 until the file has shown which */
    bool decimal_is_declared; /* by a comment in the file, and not inferred from its values */
    int64_t size_unit;        /* the bytes in a size's unit; 0 stands for 1 */
    Nanos time_fraction;      /* added to a time of day or a date; a description may have one */
    DayTracker days;          /* owned */

    /* A bit for each field whose column has a nonstandard title. A bad value in such a column is
     * ignored with a warning, and does not make the record bad. */
    unsigned inferred_fields;

    /* Called while `decimal` is 0, for an ambiguous value such as 1,250 that contains `mark`. It
     * sets `decimal` if it can tell. May be NULL. */
    void (*infer_decimal)(RecordRules *rules, char mark, Field field);
    void *context;
};

/* Parses the fields and adds the event to the reader context. An absent field is empty. */
LineVerdict record_deliver(RecordRules *rules, const Span fields[FIELD_COUNT], uint64_t line,
                           Error *error);

/* Sets `file_rank` from the number in the file's name. `first` is the number that stands for node
 * 0. */
bool record_take_node_from_name(RecordRules *rules, int64_t first, uint64_t line, Error *error);

/* These accept any letter case. */
bool record_parse_kind(Span word, EventKind *kind, Error *error);
bool record_parse_activity(Span word, Activity *activity, Error *error);

#endif

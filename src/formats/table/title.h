/* Which field the title of a table's column stands for, and in which unit. */
#ifndef SEECUBE_FORMATS_TABLE_TITLE_H
#define SEECUBE_FORMATS_TABLE_TITLE_H

#include "formats/fields/record.h"

/* A table may give a message's two ends in place of a node and its peer. */
enum { COLUMN_SOURCE = FIELD_COUNT, COLUMN_DESTINATION, COLUMN_KIND_COUNT };

/* Of two columns for one field, the better match wins. */
typedef enum {
    MATCH_NONE,
    MATCH_VAGUE,   /* a word that has other uses too, as "size" */
    MATCH_USUAL,   /* what other tools call it, as "msg_size" */
    MATCH_SYNONYM, /* the format's own second name: "rank" and "timestamp" */
    MATCH_EXACT,
} TitleMatch;

typedef struct {
    TitleMatch match;
    unsigned kind;     /* a Field, or one of the two above */
    int time_scale;    /* of a time, as in RecordRules */
    int64_t size_unit; /* of a size, in bytes */
} Title;

/* `unit` is the "(ms)" that blanks have cut from the title, or empty. */
Title table_title_parse(Span text, Span unit);

#endif

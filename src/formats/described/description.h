/* A trace description, in which the user says how to read a format of their own
 * (doc/formats.md). It owns its texts. Once loaded it does not change, so several threads may
 * use it. */
#ifndef SEECUBE_FORMATS_DESCRIBED_DESCRIPTION_H
#define SEECUBE_FORMATS_DESCRIBED_DESCRIPTION_H

#include "base/map.h"
#include "formats/described/locator.h"
#include "formats/fields/record.h"
#include "formats/fields/tick.h"

enum {
    DESCRIPTION_VERSION = 1,
    DESCRIPTION_MOST_ACTIONS = 4,
    FIELD_FRACTION = FIELD_COUNT, /* a second part of the time, as a timeval's microseconds */
    DESCRIBED_FIELD_COUNT,
};

typedef enum { LAYOUT_UNSET, LAYOUT_TEXT, LAYOUT_BINARY } RecordLayout;

typedef struct {
    EventKind kind;
    char *name; /* in place of the record's; may be NULL */
    char *op;   /* likewise, for a collective's operation */
} CodeAction;

/* What one value of the event field stands for. */
typedef struct {
    CodeAction actions[DESCRIPTION_MOST_ACTIONS];
    size_t action_count; /* 0: such records are skipped */
    uint64_t line;       /* where it is listed under [events]; 0 if nowhere */
    uint64_t fields_line;
    Locator fields[DESCRIBED_FIELD_COUNT]; /* those that differ for this code */
} EventCode;

typedef struct {
    char *name, *files, *machine, *topology; /* NULL if not given */
    uint32_t node_count;
    unsigned flags; /* TRACE_ */

    RecordLayout layout;
    char separator, decimal;
    char *comment;
    uint64_t skip;      /* lines of text, or bytes of a binary file */
    size_t record_size; /* bytes */
    bool big_endian;
    char *magic;

    Tick tick, fraction_tick;
    Locator fields[DESCRIBED_FIELD_COUNT];

    EventCode *codes;
    size_t code_count, code_capacity;
    Map code_places; /* description_key -> its position in `codes` */
    bool skips_other_codes;

    /* Replacements for values: description_key -> 1 + a position in `aliases`. */
    Map name_aliases, node_aliases;
    char **aliases;
    size_t alias_count, alias_capacity;
    int64_t first_node;
} Description;

Description *description_load(const char *path, Error *error);
void description_free(Description *description);

/* Reads one file of the trace, as the `read` of a TraceFormat does. */
bool described_read(const Description *description, ReaderContext *reader, const char *path,
                    Error *error);

/* Equal for 16, 016 and 0x10, and for MSG_OUT and msg-out. */
uint64_t description_key(Span value);

/* NULL if the code is not listed. */
const EventCode *description_code(const Description *description, Span value);

/* Replaces `*value` if `aliases`, one of the description's two maps, has it. */
bool description_translate(const Description *description, const Map *aliases, Span *value);

#endif

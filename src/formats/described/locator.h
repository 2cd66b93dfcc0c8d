/* Where a described record keeps one of its fields: "column 3", "u32 at 8". */
#ifndef SEECUBE_FORMATS_DESCRIBED_LOCATOR_H
#define SEECUBE_FORMATS_DESCRIBED_LOCATOR_H

#include "text/cells.h"
#include "text/number.h"

typedef enum {
    LOCATOR_UNSET,
    LOCATOR_VALUE, /* the same text in every record */

    LOCATOR_COLUMN,
    LOCATOR_REST, /* a column and all that follows it */
    LOCATOR_CHARACTERS,
    LOCATOR_AFTER, /* the word after a label */

    LOCATOR_UNSIGNED, /* this and those below are for binary records */
    LOCATOR_SIGNED,
    LOCATOR_REAL,
    LOCATOR_TEXT,
} LocatorKind;

typedef enum { ORDER_OF_FILE, ORDER_LITTLE, ORDER_BIG } ByteOrder;

/* Zeroed, it is unset. */
typedef struct {
    LocatorKind kind;
    size_t offset; /* columns, characters or bytes, from 0 */
    size_t width;  /* characters or bytes */
    ByteOrder order;
    unsigned low_bit, bit_count; /* of a whole number; no count means all of it */
    bool has_thousands;          /* after a label, the comma in 4,096 does not end the value */
    char *text;                  /* owned: the value or the label */
    uint64_t line;               /* of the description */
} Locator;

/* On failure `error` holds the cause alone. */
bool locator_parse(Span text, Locator *locator, Error *error);

static inline bool locator_is_binary(const Locator *locator) {
    return locator->kind >= LOCATOR_UNSIGNED;
}

typedef struct {
    Span bytes;         /* a line, or a binary record that holds every field */
    const Cells *cells; /* of a line */
    char separator, decimal;
    bool big_endian;
} RawRecord;

/* Returns the field as text, which is empty if the line is too short. A binary number is written to
 * `buffer`. */
Span locator_find(const Locator *locator, const RawRecord *record, ShortText *buffer);

#endif

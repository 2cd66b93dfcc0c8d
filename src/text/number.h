/* Converts numbers to and from text, exactly, and in the same way in every locale. */
#ifndef SEECUBE_TEXT_NUMBER_H
#define SEECUBE_TEXT_NUMBER_H

#include "base/span.h"

typedef enum {
    NUMBER_OK,
    NUMBER_ROUNDED, /* a good number with more decimals than the result holds */
    NUMBER_MALFORMED,
    NUMBER_TOO_LARGE,
} NumberStatus;

/* Reads [sign] digits [. or , digits] [e exponent], times 10^`scale`, rounded to the nearest whole
 * number, with no floating point. Seconds to nanoseconds is scale 9. */
NumberStatus number_parse_scaled(Span text, int scale, int64_t *value);

/* A whole number in [least, most], also when written as 4096.0 or 4.096e3. */
bool number_parse_integer(Span text, int64_t least, int64_t most, int64_t *value);

/* A finite number, with a decimal point or comma. */
bool number_parse_real(Span text, double *value);

/* Splits "1.5 MiB" after its last digit or decimal mark. Returns the unit, trimmed. */
Span number_take_unit(Span *text);

/* Returned by value, so that printf("%s", number_grouped(n).text) needs no buffer. */
typedef struct {
    char text[48];
} ShortText;

/* Writes the digits, unterminated, into at least 20 bytes, and returns their end. */
char *number_put(char *out, int64_t value);

ShortText number_significant(double value, int digits);
ShortText number_exact(double value);     /* the shortest text that reads back the same */
ShortText number_grouped(uint64_t value); /* 1,048,576 */
ShortText number_brief(double value);     /* three digits: 0.0125, 3.4, 120, 12.5k, 3.1M */
ShortText number_bytes(double bytes);     /* 512 B, 4 KiB, 1.25 MiB */

/* "" for one and "s" otherwise. */
const char *number_plural(uint64_t count);

#endif

#include "tools/fuzz/mutate.h"

#include "base/memory.h"
#include "base/span.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_COPY = 256 };

static const char *const numbers[] = {"0",
                                      "1",
                                      "2",
                                      "3",
                                      "7",
                                      "-1",
                                      "255",
                                      "65536",
                                      "-32768",
                                      "1048575",
                                      "2147483647",
                                      "-2147483648",
                                      "4294967295",
                                      "4611686018",
                                      "-4611686018",
                                      "2305843009",
                                      "4611686018427387",
                                      "4611686018427387903",
                                      "-4611686018427387903",
                                      "9223372036854775807",
                                      "-9223372036854775808",
                                      "18446744073709551615",
                                      "1e-9",
                                      "1e-300",
                                      "1e300",
                                      "0.5"};

static size_t splice(char *text, size_t size, size_t most, Span old, Span fresh) {
    size_t start = (size_t)(old.start - text);
    if (size - old.length + fresh.length > most)
        return size;
    memmove(text + start + fresh.length, old.start + old.length, size - start - old.length);
    memcpy(text + start, fresh.start, fresh.length);
    return size - old.length + fresh.length;
}

/* Empty, at the end of the text, if no number follows the place that was drawn. */
static Span some_number(const char *text, size_t size, Random *random) {
    size_t start = random_below(random, size);
    while (start < size && !isdigit((unsigned char)text[start]))
        start++;
    size_t end = start;
    while (end < size && (isdigit((unsigned char)text[end]) || text[end] == '.'))
        end++;
    while (start > 0 && isdigit((unsigned char)text[start - 1]))
        start--;
    return (Span){text + start, end - start};
}

/* With its line end. */
static Span some_line(const char *text, size_t size, Random *random) {
    size_t start = random_below(random, size);
    const char *end = memchr(text + start, '\n', size - start);
    while (start > 0 && text[start - 1] != '\n')
        start--;
    return (Span){text + start, end ? (size_t)(end + 1 - text) - start : size - start};
}

size_t mutate_text(char *text, size_t size, size_t most, Random *random) {
    uint64_t way = random_below(random, 6);
    if (way < 3)
        return splice(text, size, most, some_number(text, size, random),
                      span_of(numbers[random_below(random, COUNT_OF(numbers))]));
    Span line = some_line(text, size, random);
    if (way == 3 || line.length > LONGEST_COPY)
        return splice(text, size, most, line, span_of(""));
    char copy[LONGEST_COPY];
    memcpy(copy, line.start, line.length);
    return splice(text, size, most, (Span){some_line(text, size, random).start, 0},
                  (Span){copy, line.length});
}

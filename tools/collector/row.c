#include "row.h"

char *put_long_number(char *out, uint64_t value) {
    for (uint64_t rest = value; rest >= 10; rest /= 10)
        out++;
    char *digit = out++;
    do
        *digit-- = (char)('0' + value % 10);
    while ((value /= 10) > 0);
    return out;
}

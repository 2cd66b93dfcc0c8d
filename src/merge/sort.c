#include "merge/sort.h"

#include "base/minmax.h"

#include <stdbool.h>
#include <string.h>

enum { FEW = 32, MOST_DIGIT_BITS = 12 };

/* Multiplying by this divides a multiple of 125, and makes any other number very large. */
#define INVERSE_OF_125 UINT64_C(0x1cac083126e978d5)

/* A key's digit is (key - least) * factor >> shift, and of that the lowest so many bits. */
typedef struct {
    uint64_t least, factor;
    unsigned shift, bits;
} Digit;

static void sort_by_insertion(SortItem *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        SortItem item = items[i];
        size_t place = i;
        for (; place > 0 && items[place - 1].key > item.key; place--)
            items[place] = items[place - 1];
        items[place] = item;
    }
}

static void sort_by_digit(const SortItem *restrict from, SortItem *restrict to, size_t count,
                          Digit digit) {
    uint32_t places[1 << MOST_DIGIT_BITS], mask = (1U << digit.bits) - 1;
    memset(places, 0, (mask + 1) * sizeof *places);
    for (size_t i = 0; i < count; i++)
        places[((uint64_t)from[i].key - digit.least) * digit.factor >> digit.shift & mask]++;
    for (uint32_t value = 0, place = 0; value <= mask; value++) {
        uint32_t size = places[value];
        places[value] = place;
        place += size;
    }
    for (size_t i = 0; i < count; i++)
        to[places[((uint64_t)from[i].key - digit.least) * digit.factor >> digit.shift & mask]++] =
            from[i];
}

/* Many traces count in whole microseconds, and so have seven bits fewer to sort by. */
static bool differ_by_125s(const SortItem *items, size_t count, int64_t least) {
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        if (((uint64_t)items[i].key - (uint64_t)least) * INVERSE_OF_125 > UINT64_MAX / 125)
            return false;
    return true;
}

SortItem *sort_items_somewhere(SortItem *items, SortItem *spare, size_t count) {
    if (count <= FEW) {
        sort_by_insertion(items, count);
        return items;
    }
    size_t rising = 1;
    while (rising < count && items[rising - 1].key <= items[rising].key)
        rising++;
    if (rising == count)
        return items;
    int64_t first = items[0].key, least = first, most = first;
    uint64_t differing = 0;
#pragma GCC unroll 4
    for (size_t i = 1; i < count; i++) {
        differing |= (uint64_t)(items[i].key ^ first);
        least = LESSER(least, items[i].key);
        most = GREATER(most, items[i].key);
    }
    /* Low bits that all keys share need no pass. */
    Digit digit = {(uint64_t)least, differ_by_125s(items, count, least) ? INVERSE_OF_125 : 1,
                   (unsigned)__builtin_ctzll(differing)};
    uint64_t range = ((uint64_t)most - digit.least) * digit.factor;
    unsigned bits = 64 - (unsigned)__builtin_clzll(range) - digit.shift;
    unsigned widest = count < 1024 ? 8 : MOST_DIGIT_BITS, passes = (bits + widest - 1) / widest;
    digit.bits = (bits + passes - 1) / passes;
    for (unsigned pass = 0; pass < passes; pass++, digit.shift += digit.bits)
        sort_by_digit(pass % 2 ? spare : items, pass % 2 ? items : spare, count, digit);
    return passes % 2 ? spare : items;
}

void sort_items(SortItem *items, SortItem *spare, size_t count) {
    if (sort_items_somewhere(items, spare, count) != items)
        memcpy(items, spare, count * sizeof *items);
}

#include "merge/sort.h"

#include "base/bounds.h"

#include <stdbool.h>
#include <string.h>

enum { FEW = 32, MOST_DIGIT_BITS = 11 };

static void sort_by_insertion(SortItem *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        SortItem item = items[i];
        size_t place = i;
        for (; place > 0 && items[place - 1].key > item.key; place--)
            items[place] = items[place - 1];
        items[place] = item;
    }
}

static void sort_by_digit(const SortItem *from, SortItem *to, size_t count, uint64_t least,
                          unsigned shift, unsigned bits) {
    size_t places[1 << MOST_DIGIT_BITS], mask = ((size_t)1 << bits) - 1;
    memset(places, 0, (mask + 1) * sizeof *places);
    for (size_t i = 0; i < count; i++)
        places[((uint64_t)from[i].key - least) >> shift & mask]++;
    for (size_t digit = 0, place = 0; digit <= mask; digit++) {
        size_t size = places[digit];
        places[digit] = place;
        place += size;
    }
    for (size_t i = 0; i < count; i++)
        to[places[((uint64_t)from[i].key - least) >> shift & mask]++] = from[i];
}

SortItem *sort_items_somewhere(SortItem *items, SortItem *spare, size_t count) {
    if (count <= FEW) {
        sort_by_insertion(items, count);
        return items;
    }
    int64_t least = items[0].key, most = least;
    uint64_t differing = 0;
    bool sorted = true;
    for (size_t i = 1; i < count; i++) {
        sorted &= items[i].key >= most;
        differing |= (uint64_t)(items[i].key ^ items[0].key);
        least = LESSER(least, items[i].key);
        most = GREATER(most, items[i].key);
    }
    if (sorted)
        return items;
    /* Low bits that all keys share need no pass. */
    unsigned lowest = (unsigned)__builtin_ctzll(differing);
    unsigned bits = 64 - (unsigned)__builtin_clzll((uint64_t)most - (uint64_t)least) - lowest;
    unsigned widest = count < 1024 ? 8 : MOST_DIGIT_BITS;
    unsigned passes = (bits + widest - 1) / widest, digit_bits = (bits + passes - 1) / passes;
    for (unsigned pass = 0; pass < passes; pass++)
        sort_by_digit(pass % 2 ? spare : items, pass % 2 ? items : spare, count, (uint64_t)least,
                      lowest + pass * digit_bits, digit_bits);
    return passes % 2 ? spare : items;
}

void sort_items(SortItem *items, SortItem *spare, size_t count) {
    if (sort_items_somewhere(items, spare, count) != items)
        memcpy(items, spare, count * sizeof *items);
}

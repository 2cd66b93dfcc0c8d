#include "network/placements/hosts.h"

#include "base/memory.h"
#include "base/minmax.h"

#include <stdlib.h>
#include <string.h>

static const char digits[] = "0123456789";

/* Takes a run of digits off the text, and returns it without its leading zeros. */
static Span take_number(const char **text) {
    *text += strspn(*text, "0");
    Span number = {*text, strspn(*text, digits)};
    *text += number.length;
    return number;
}

/* Runs of digits compare as numbers. Names that are equal so, as n1 and n01, compare as bytes. */
static int compare_names(const void *one, const void *other) {
    const char *first = *(const char *const *)one, *second = *(const char *const *)other;
    const char *a = first, *b = second;
    while (first != second && (*a || *b)) {
        int order;
        if (ascii_is_digit(*a) && ascii_is_digit(*b)) {
            Span x = take_number(&a), y = take_number(&b);
            order = x.length != y.length ? COMPARED(x.length, y.length)
                                         : memcmp(x.start, y.start, x.length);
        } else {
            order = (unsigned char)*a++ - (unsigned char)*b++;
        }
        if (order != 0)
            return order;
    }
    return strcmp(first, second);
}

uint32_t host_list_find(const HostList *hosts, const char *name) {
    const char **found = bsearch(&name, hosts->names, hosts->count, sizeof name, compare_names);
    return found ? (uint32_t)(found - hosts->names) : HOST_NONE;
}

bool host_list_build(const char *const *host_of, uint32_t rank_count, HostList *hosts,
                     Error *error) {
    *hosts = (HostList){.names = memory_new(rank_count, sizeof *hosts->names, error),
                        .of_rank = memory_new(rank_count, sizeof *hosts->of_rank, error)};
    if (!hosts->names || !hosts->of_rank)
        return false;
    uint32_t listed = 0;
    for (uint32_t rank = 0; host_of && rank < rank_count; rank++)
        if (host_of[rank] && (listed == 0 || hosts->names[listed - 1] != host_of[rank]))
            hosts->names[listed++] = host_of[rank];
    qsort(hosts->names, listed, sizeof *hosts->names, compare_names);
    for (uint32_t i = 0; i < listed; i++)
        if (i == 0 || strcmp(hosts->names[hosts->count - 1], hosts->names[i]) != 0)
            hosts->names[hosts->count++] = hosts->names[i];
    for (uint32_t rank = 0; rank < rank_count; rank++) {
        const char *name = host_of ? host_of[rank] : NULL;
        hosts->of_rank[rank] = name ? host_list_find(hosts, name) : HOST_NONE;
        hosts->hostless_ranks += !name;
    }
    return true;
}

void host_list_free(HostList *hosts) {
    free(hosts->names);
    free(hosts->of_rank);
    *hosts = (HostList){0};
}

/* Where the number starts in which two different names first differ. */
static size_t number_position(const char *one, const char *other) {
    size_t at = 0;
    while (one[at] == other[at])
        at++;
    while (at > 0 && ascii_is_digit(one[at - 1]))
        at--;
    return at;
}

static bool keep_numbers(const HostList *hosts, uint32_t node_count, NodeId *node_of_host) {
    const char *first = hosts->names[0];
    size_t at = number_position(first, hosts->names[hosts->count - 1]);
    const char *ending = first + at + strspn(first + at, digits);
    for (uint32_t host = 0; host < hosts->count; host++) {
        const char *name = hosts->names[host];
        if (strncmp(name, first, at) != 0 || !ascii_is_digit(name[at]))
            return false;
        char *rest;
        unsigned long long number = strtoull(name + at, &rest, 10);
        if (strcmp(rest, ending) != 0 || number >= node_count ||
            (host > 0 && number <= node_of_host[host - 1]))
            return false;
        node_of_host[host] = (NodeId)number;
    }
    return node_of_host[0] != 1 || node_of_host[hosts->count - 1] != hosts->count;
}

void host_list_number(const HostList *hosts, uint32_t node_count, NodeId *node_of_host) {
    if (hosts->count < 2 || !keep_numbers(hosts, node_count, node_of_host))
        for (uint32_t host = 0; host < hosts->count; host++)
            node_of_host[host] = host;
}

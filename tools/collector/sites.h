/* Numbers the places from which the program calls MPI, and the modules (the executable and its
 * libraries) that hold them. Names and lines are looked up after the run. All but sites_begin need
 * the collector's lock. */
#ifndef SEECUBE_COLLECTOR_SITES_H
#define SEECUBE_COLLECTOR_SITES_H

#include "formats/recording/layout.h"

#include <limits.h>

typedef struct {
    uint32_t number;  /* from 1 */
    uint32_t module;  /* from 1; 0 if the address is in none */
    uint64_t address; /* as the module's file counts it */
    bool module_is_new;
    char identity[MODULE_IDENTITY_SIZE], path[PATH_MAX]; /* of a new module */
} NewSite;

/* The modules that are loaded now are taken to stay. */
void sites_begin(void);

/* A site is a return address and an MPI function's name, which is a literal. Either may be NULL.
 * Returns its number, or 0 if it has none yet. */
uint32_t sites_find(const void *address, const char *function);

/* False if memory ran out. */
bool sites_add(const void *address, const char *function, NewSite *site);

#endif

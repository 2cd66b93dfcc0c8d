/* The call sites that one rank's file defines, and the names under which they are shown. */
#ifndef SEECUBE_FORMATS_RECORDING_SITES_H
#define SEECUBE_FORMATS_RECORDING_SITES_H

#include "base/map.h"
#include "formats/recording/places.h"
#include "formats/recording/records.h"

typedef struct {
    NameId call;   /* the MPI function */
    NameId region; /* as "exchange at halo.c:42"; NAME_NONE if the site has no address */
    NameId file;   /* the source file or, with no line, the same as `region` */
    uint32_t line;
    char *label; /* the text of `region`, or NULL */
} CallSite;

/* The caller sets the two borrowed fields, and zeroes the rest. With no `reader` the sites are only
 * looked up, and get no names. With no `places` they have only their MPI function. */
typedef struct {
    ReaderContext *reader;
    Places *places;
    RecordedModule *modules;
    CallSite *sites;
    size_t module_count, module_capacity, count, capacity;
    Map stretches; /* their names, by the numbers of two sites */
} CallSites;

/* A RecordVisitor that takes the definitions of modules and sites, and ignores other records. */
LineVerdict call_sites_take(void *sites, const DecodedRecord *record, Error *error);

/* `number` is at most `count`. For 0 the site is empty. */
const CallSite *call_sites_get(const CallSites *sites, uint32_t number);

/* Names the time between two calls, as "solve at cg.c:10 → 25". Either number may be 0. */
bool call_sites_name_stretch(CallSites *sites, uint32_t from, uint32_t to, NameId *name,
                             Error *error);

void call_sites_free(CallSites *sites);

#endif

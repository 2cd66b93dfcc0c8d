/* Stacks of regions. All stacks that occur form one tree of frames, so that a rank's state is one
 * number however deep it is. Ranks are numbered as in changes. */
#ifndef SEECUBE_INDEX_REGIONS_H
#define SEECUBE_INDEX_REGIONS_H

#include "index/image.h"
#include "state/change.h"

typedef struct Regions Regions;

Regions *regions_new(uint32_t rank_count, Error *error);
void regions_free(Regions *regions);

/* Takes an enter or a leave, by the rules of trace/nesting.h. */
bool regions_apply(Regions *regions, uint32_t rank, const Event *event, Error *error);

/* By rank, the stack of its lowest thread that has one. The array stays where it is. */
const RankRegion *regions_shown(const Regions *regions);

bool regions_write(const Regions *regions, ImageWriter *writer, Error *error);

/* Release `names` with free(). */
typedef struct {
    NameId *names; /* outermost first */
    size_t count, capacity;
} RegionPath;

bool regions_read_path(const Image *image, uint32_t frame, RegionPath *path, Error *error);

#endif

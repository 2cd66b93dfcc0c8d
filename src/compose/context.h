/* For the composer: what the tiles, the border and the banners of one frame share. */
#ifndef SEECUBE_COMPOSE_CONTEXT_H
#define SEECUBE_COMPOSE_CONTEXT_H

#include "compose/frame.h"
#include "network/part.h"

#include <xxhash.h>

/* One side of a frame. All pointers are borrowed. */
typedef struct {
    const Frame *frame; /* as if this side were alone */
    const Index *index;
    uint64_t source; /* a hash of both sides' indexes and the window, which set the colours */
    const NetworkPart *part;      /* of the network, which the placement uses */
    const ViewKind *default_kind; /* in which an automatic view is drawn */
    const Theme *theme;
    PaletteSet *palettes;
    Typeface *typeface;
    double scale; /* of text and lines: 1 gives text of 13 pixels */
} FrameContext;

/* Hashes more bytes into the key of a cached picture. The result is never 0. */
static inline uint64_t key_with(uint64_t key, const void *bytes, size_t size) {
    return XXH3_64bits_withSeed(bytes, size, key) | 1;
}

#endif

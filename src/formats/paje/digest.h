/* The first stage of parsing a Paje record: its numbers, and the keys (see paje_key) of its tokens.
 * This needs none of the file's types or containers, so it can run ahead on another thread. */
#ifndef SEECUBE_FORMATS_PAJE_DIGEST_H
#define SEECUBE_FORMATS_PAJE_DIGEST_H

#include "formats/paje/syntax.h"
#include "text/lookahead.h"

/* It is small, because it passes from one core to another. */
typedef struct {
    Nanos time;         /* if `has_time` */
    uint64_t type;      /* this and the next two are keys */
    uint64_t container; /* of a link, the one at this end */
    union {
        uint64_t value;    /* of a link, its paje_link_key */
        int32_t actors[2]; /* if `has_actors`: source and destination, as in a key of SimGrid's */
    };
    int64_t size;     /* bytes; negative if absent. This and `tag` are for links. */
    int32_t tag;      /* if `has_tag`; else from such a key, or 0 */
    uint8_t event;    /* PajeEvent */
    bool is_complete; /* the line is valid, and rarely needs to be parsed again */
    bool has_time;    /* the time is a plain decimal, and was read as seconds */
    bool has_file : 1;
    bool has_tag : 1;
    bool has_actors : 1;
} PajeDigest;

/* A link's Key is unique only within its Container. */
static inline uint64_t paje_link_key(Span container, Span key) {
    return paje_key(key) + map_mix(map_mix(paje_key(container)));
}

void paje_digest(const PajeRecord *record, PajeDigest *digest);

/* Zeroed, it is ready. Free its syntax. */
typedef struct {
    _Alignas(64) PajeSyntax syntax; /* it shares no cache line with the reader's thread */
    bool failed;

    /* The last plain time of up to 16 bytes, as many lines in a row have the same. */
    char time_text[BYTEWISE_MASK_BYTES];
    size_t time_length;
    Nanos time;
} PajeDigester;

/* For a Digester, with a PajeDigester as the context. */
void paje_digest_lines(void *context, const LineRun *lines, void *digests);

#endif

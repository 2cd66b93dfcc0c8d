/* The numbers in a Paje record, and the keys of its tokens: all that can be had from a line without
 * knowing what the file has defined, and so on another thread. */
#ifndef SEECUBE_FORMATS_PAJE_DIGEST_H
#define SEECUBE_FORMATS_PAJE_DIGEST_H

#include "formats/paje/syntax.h"

typedef struct {
    Nanos time;         /* if `has_time` */
    uint64_t type;      /* these are keys */
    uint64_t container; /* of a link, the one at this end */
    uint64_t value;     /* of a link, its paje_link_key unless it `has_actors` */
    int64_t size;       /* negative if there is none. This and what follows is of links. */
    int32_t actors[2];  /* if `has_actors`: source and destination, as in a key of SimGrid's */
    int32_t tag;        /* if `has_tag`; else from such a key, or 0 */
    uint8_t event;      /* PajeEvent */
    bool is_complete;   /* the line is good, and has nothing else to say that is often wanted */
    bool has_time : 1;  /* it is plain seconds */
    bool has_tag : 1;
    bool has_actors : 1;
    bool has_file : 1;
} PajeDigest;

/* A link's Key is unique only within its Container. */
static inline uint64_t paje_link_key(Span container, Span key) {
    return paje_key(key) + map_mix(map_mix(paje_key(container)));
}

void paje_digest(const PajeRecord *record, PajeDigest *digest);

/* Zeroed, it is ready. Free its syntax. */
typedef struct {
    PajeSyntax syntax;
    bool failed;
} PajeDigester;

/* For a Digester, with a PajeDigester as the context. */
void paje_digest_line(void *context, const Line *line, void *digest);

#endif

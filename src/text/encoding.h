/* A file's content as text. It is taken to be UTF-8, unless a byte-order mark says UTF-16 or
 * UTF-32, which are converted to UTF-8. The mark is dropped. Bytes that are not UTF-8 pass
 * unchanged. */
#ifndef SEECUBE_TEXT_ENCODING_H
#define SEECUBE_TEXT_ENCODING_H

#include "base/span.h"
#include "text/content.h"

typedef struct TextDecoder TextDecoder;

enum { DECODER_LEAST_READ = 8 };

/* `content` is borrowed, and nothing has been read from it. */
TextDecoder *decoder_open(Content *content, Error *error);
void decoder_close(TextDecoder *decoder);

/* `capacity` is at least DECODER_LEAST_READ. `*size` is 0 only at the end. */
bool decoder_read(TextDecoder *decoder, char *out, size_t capacity, size_t *size, Error *error);

/* Whether a text starts like UTF-16 with no byte-order mark (BOM). Such a text is refused, not
 * converted. */
bool encoding_lacks_bom(Span head);

#endif

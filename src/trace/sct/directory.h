/* Reads a directory of blocks. A long one stays in the file, and only every so many of its entries
 * are kept in memory, so that a large trace opens almost as fast as a small one. */
#ifndef SEECUBE_TRACE_SCT_DIRECTORY_H
#define SEECUBE_TRACE_SCT_DIRECTORY_H

#include "trace/sct/layout.h"

typedef struct {
    SctEntry *entries; /* of the blocks whose numbers are multiples of 2 to the power of `shift` */
    size_t count;      /* of all blocks */
    unsigned shift;
    const uint8_t **rows; /* if `shift` is not 0, by entry: where the next block's row starts */
    const uint8_t *end;
    Nanos duration;
} SctDirectory;

/* Checks all rows of `content`, which is borrowed, and gives the last entry. Invalid content sets
 * `content->overrun`. Free the directory also after a failure. */
bool sct_directory_read(SctDirectory *directory, VarintReader *content, Nanos duration,
                        SctEntry *last, Error *error);
void sct_directory_free(SctDirectory *directory);

/* In these three, an entry has a count of 0 if the file has been overwritten since it was opened.
 */

SctEntry sct_directory_entry(const SctDirectory *directory, size_t block);

/* The block that holds an item, which must exist. */
size_t sct_directory_find_item(const SctDirectory *directory, uint64_t item, SctEntry *entry);

/* The first block that ends at or after `time`, or the number of blocks. */
size_t sct_directory_find_time(const SctDirectory *directory, Nanos time, SctEntry *entry);

#endif

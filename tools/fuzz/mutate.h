/* Changes to text that mostly leave it readable, and so reach further than changed bytes do:
 * a number becomes one at some limit, or a line is copied or dropped. */
#ifndef SEECUBE_TOOLS_FUZZ_MUTATE_H
#define SEECUBE_TOOLS_FUZZ_MUTATE_H

#include "base/random.h"

/* `size` is above 0, and `text` has room for `most` bytes. Returns the new size. */
size_t mutate_text(char *text, size_t size, size_t most, Random *random);

#endif

/* Makes the checksums of a changed .sct file right, so that the change reaches the decoders. */
#ifndef SEECUBE_TESTS_FUZZ_SEAL_H
#define SEECUBE_TESTS_FUZZ_SEAL_H

#include <stddef.h>
#include <stdint.h>

void fuzz_seal(uint8_t *bytes, size_t size);

#endif

/* A read-only map of a file that another program may cut short or overwrite in place, as `cp` does.
 * Reading past the new end would raise SIGBUS. Here the map is marked as lost instead, and reads as
 * zeros from then on, so its reader must check what it reads. Any thread may call these. */
#ifndef SEECUBE_BASE_STORAGE_MAPPING_H
#define SEECUBE_BASE_STORAGE_MAPPING_H

#include "base/error.h"

#include <stdatomic.h>
#include <stddef.h>

typedef struct {
    const uint8_t *bytes;
    size_t size;
    atomic_bool lost; /* it is set before the bytes become zeros */
} Mapping;

/* Maps the first `size` bytes. The descriptor stays the caller's. `name` is used in errors. */
Mapping *mapping_open(int descriptor, size_t size, const char *name, Error *error);
void mapping_close(Mapping *mapping);

/* Sets the error that the file changed while it was open, and returns false. */
bool mapping_fail(const Mapping *mapping, Error *error);

/* Checks the size and modification time of every mapped file, and marks as lost those that have
 * changed. Fails if one is lost, or was closed as lost and mapping_take_loss has not reported it.
 */
bool mapping_check_all(Error *error);

/* The same check, for a program that keeps running. True, with the message, once for each loss. */
bool mapping_take_loss(Error *message);

/* Whether `error` is about a file that is open and lost, whose reader found zeros and reported
 * damage. If so, `cause` gets the real reason. */
bool mapping_explain_error(const Error *error, Error *cause);

/* For a handler of fatal signals: the message for a mapped file that has changed, or NULL. */
const char *mapping_explain_crash(void);

#endif

/* Finds the files that come with the program: in the tree that it was built in, or where it was
 * installed. */
#ifndef SEECUBE_BASE_RESOURCES_H
#define SEECUBE_BASE_RESOURCES_H

#include "base/error.h"

#include <stddef.h>

/* The whole path of `name` in the first of `folders` that has it. They are relative to the folder
 * of the running program. The caller frees the result. */
char *resource_find(const char *name, const char *const *folders, size_t count, Error *error);

#endif

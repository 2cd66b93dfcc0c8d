#include "base/resources.h"

#include "base/memory.h"
#include "base/span.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

char *resource_find(const char *name, const char *const *folders, size_t count, Error *error) {
    char program[PATH_MAX];
    const char *slash = realpath("/proc/self/exe", program) ? strrchr(program, '/') : NULL;
    for (size_t i = 0; slash && i < count; i++) {
        char path[PATH_MAX] = "";
        char resolved[PATH_MAX];
        text_append(path, sizeof path, "%.*s/%s/%s", (int)(slash - program), program, folders[i],
                    name);
        if (realpath(path, resolved))
            return memory_copy_text(resolved, strlen(resolved), error);
    }
    error_set(error, ERROR_FAILURE, "%s is neither beside the program nor installed with it", name);
    return NULL;
}

#include "replay/examples.h"

#include "base/memory.h"
#include "base/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char default_example[] = "tour-8.csv.gz";

char *examples_folder(Error *error) {
    /* From the program's folder: a build, a variant's build, and an installation. */
    static const char *const places[] = {"../traces", "../../traces", "../share/seecube/traces"};
    char program[PATH_MAX];
    const char *slash = realpath("/proc/self/exe", program) ? strrchr(program, '/') : NULL;
    for (size_t i = 0; slash && i < COUNT_OF(places); i++) {
        char example[PATH_MAX] = "";
        char resolved[PATH_MAX];
        text_append(example, sizeof example, "%.*s/%s/%s", (int)(slash - program), program,
                    places[i], default_example);
        if (realpath(example, resolved))
            return memory_copy_text(resolved, (size_t)(strrchr(resolved, '/') - resolved), error);
    }
    error_set(error, ERROR_FAILURE, "the example traces are not beside the program; name a trace");
    return NULL;
}

char *examples_default(Error *error) {
    char *folder = examples_folder(error);
    if (!folder)
        return NULL;
    char path[PATH_MAX] = "";
    text_append(path, sizeof path, "%s/%s", folder, default_example);
    free(folder);
    return memory_copy_text(path, strlen(path), error);
}

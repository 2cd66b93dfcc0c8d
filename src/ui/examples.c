#include "ui/examples.h"

#include "base/memory.h"
#include "base/resources.h"

#include <string.h>

char *examples_default(Error *error) {
    /* A build, a variant's build, and an installation. */
    static const char *const folders[] = {"../traces", "../../traces", "../share/seecube/traces"};
    return resource_find("tour-8.csv.gz", folders, COUNT_OF(folders), error);
}

char *examples_folder(Error *error) {
    char *path = examples_default(error);
    if (path)
        *strrchr(path, '/') = '\0';
    return path;
}

#include "ui/examples.h"

#include "base/memory.h"
#include "base/resources.h"
#include "settings/settings.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

static const char described[] = "described";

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

static int is_example(const struct dirent *entry) {
    return settings_is_file_name(entry->d_name) ||
           (!filename_is_auxiliary(entry->d_name) && strcmp(entry->d_name, described) != 0);
}

static size_t find_in(const char *folder, const char *part, size_t position, PathBuffer *path) {
    PathBuffer inner = {""};
    text_append(inner.text, sizeof inner.text, "%s%s%s", folder, *part ? "/" : "", part);
    struct dirent **entries = NULL;
    int count = scandir(inner.text, &entries, is_example, alphasort);
    for (int i = 0; i < count; i++) {
        if ((size_t)i == position)
            text_append(path->text, sizeof path->text, "%s/%s", inner.text, entries[i]->d_name);
        free(entries[i]);
    }
    free((void *)entries);
    return count > 0 ? (size_t)count : 0;
}

size_t examples_find(size_t position, PathBuffer *path) {
    Error error;
    char *folder = examples_folder(&error);
    path->text[0] = '\0';
    if (!folder)
        return 0;
    size_t count = find_in(folder, "", position, path);
    count += find_in(folder, described, position < count ? SIZE_MAX : position - count, path);
    free(folder);
    return count;
}

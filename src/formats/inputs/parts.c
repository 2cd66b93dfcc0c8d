#include "formats/inputs/parts.h"

#include "base/memory.h"
#include "base/protected.h"
#include "formats/common/filename.h"
#include "formats/path.h"

#include <dirent.h>
#include <fnmatch.h>
#include <string.h>

enum { MOST_PATTERNS = 8 };

typedef struct {
    const char *format;                /* the reader's name */
    const char *beside[MOST_PATTERNS]; /* the names of parts in the main file's folder */
    bool has_subfolder;                /* named as the main file is, without the extension */
} Layout;

static const Layout layouts[] = {
    {"OTF2",
     {"*.def", "*.marker", "*.thumb", "*.cubex", "scorep.*", "MANIFEST.md"},
     .has_subfolder = true},
    {"Paraver", {"*.pcf", "*.pcf.*", "*.row", "*.row.*"}},
    {"TAU", {"*.edf", "*.edf.*", "*.trc", "*.trc.*"}},
};

static const Layout *layout_of(const Input *input) {
    for (size_t i = 0; input->format && i < COUNT_OF(layouts); i++)
        if (strcmp(input->format->name, layouts[i].format) == 0)
            return &layouts[i];
    return NULL;
}

static bool matches(const char *name, const char *const *patterns) {
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, name, 0) == 0)
            return true;
    return false;
}

/* With no patterns it takes all but notes and pictures. */
static void protect_in_folder(const char *folder, const char *const *patterns) {
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        char path[PATH_MAX] = "";
        text_append(path, sizeof path, "%s/%s", folder, entry->d_name);
        if (patterns ? matches(entry->d_name, patterns) : !filename_is_auxiliary(path))
            protected_add(path);
    }
    closedir(listing);
}

void parts_protect(const Inputs *inputs) {
    /* A TAU trace has thousands of files in one folder, which is listed once. */
    FilePath listed[COUNT_OF(layouts)] = {{""}};
    for (size_t i = 0; i < inputs->count; i++) {
        const Input *input = &inputs->items[i];
        const Layout *layout = input->kind == INPUT_TRACE ? layout_of(input) : NULL;
        protected_add(input->path);
        if (!layout)
            continue;
        FilePath folder = filename_beside(input->path, ".");
        if (strcmp(folder.text, listed[layout - layouts].text) != 0)
            protect_in_folder(folder.text, layout->beside);
        listed[layout - layouts] = folder;
        if (layout->has_subfolder)
            protect_in_folder(filename_with_extension(input->path, "").text, NULL);
    }
}

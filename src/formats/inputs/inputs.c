#include "formats/inputs/inputs.h"

#include "base/storage/protected.h"
#include "formats/filename.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

void input_free(Input *input) {
    free(input->path);
    free(input->real_path);
    free(input->member);
}

void inputs_free(Inputs *inputs) {
    for (size_t i = 0; i < inputs->count; i++)
        input_free(&inputs->items[i]);
    free(inputs->items);
    workspace_free(&inputs->workspace);
    *inputs = (Inputs){0};
}

bool inputs_have_trace(const Inputs *inputs, const TraceFormat *format) {
    for (size_t i = 0; i < inputs->count; i++)
        if (inputs->items[i].kind == INPUT_TRACE && (!format || inputs->items[i].format == format))
            return true;
    return false;
}

bool inputs_in_series(const Inputs *inputs, const Input *input) {
    for (size_t i = 0; i < inputs->count; i++) {
        const Input *other = &inputs->items[i];
        if (other != input && other->kind == INPUT_TRACE &&
            filename_same_series(other->name, input->name))
            return true;
    }
    return false;
}

static bool matches(const char *name, const char *const *patterns) {
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, name, 0) == 0)
            return true;
    return false;
}

/* Without patterns it protects every file except notes and pictures. */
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

void inputs_protect(const Inputs *inputs) {
    /* A TAU trace has thousands of files in one folder, which is listed once. */
    PathBuffer last_folder = {""};
    const TraceFormat *last_format = NULL;
    for (const Input *input = inputs->items; input < inputs->items + inputs->count; input++) {
        const TraceFormat *format = input->format;
        protected_add(input->path);
        if (input->kind != INPUT_TRACE || !format || !format->parts[0])
            continue;
        PathBuffer folder = filename_beside(input->path, ".");
        if (format != last_format || strcmp(folder.text, last_folder.text) != 0)
            protect_in_folder(folder.text, format->parts);
        last_folder = folder;
        last_format = format;
        if (format->has_subfolder)
            protect_in_folder(filename_with_extension(input->path, "").text, NULL);
    }
}

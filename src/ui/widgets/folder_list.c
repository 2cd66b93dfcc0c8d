#include "ui/widgets/folder_list.h"

#include "base/memory.h"
#include "formats/filename.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool path_is_folder(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

char *folder_path_of(const char *folder, const char *name, Error *error) {
    const char *home = getenv("HOME");
    if (home && name[0] == '~' && (name[1] == '/' || name[1] == '\0')) {
        folder = home;
        name += name[1] ? 2 : 1;
    }
    size_t size = strlen(folder) + strlen(name) + 2;
    char *path = memory_new(size, 1, error);
    if (path)
        snprintf(path, size, "%s%s%s", name[0] == '/' ? "" : folder,
                 name[0] == '/' || strcmp(folder, "/") == 0 ? "" : "/", name);
    return path;
}

void folder_list_free(FolderList *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->entries[i].path);
    free(list->entries);
    free(list->folder);
    *list = (FolderList){0};
}

static bool read_entries(FolderList *list, DIR *stream, Error *error) {
    for (const struct dirent *found; (found = readdir(stream));) {
        if (strcmp(found->d_name, ".") == 0 || strcmp(found->d_name, "..") == 0)
            continue;
        if (!ARRAY_RESERVE(list->entries, list->capacity, list->count + 1, error))
            return false;
        /* The dot keeps a file that is called ~ from being taken for the home. */
        char name[NAME_MAX + 3] = "./";
        text_append(name, sizeof name, "%s", found->d_name);
        char *path =
            folder_path_of(list->folder, strcmp(name, "./~") ? found->d_name : name, error);
        if (!path)
            return false;
        list->entries[list->count++] =
            (FolderEntry){path, filename_base(path), path_is_folder(path)};
    }
    return true;
}

bool folder_list_read(FolderList *list, const char *path, Error *error) {
    FolderList made = {.folder = realpath(path, NULL)};
    DIR *stream = made.folder ? opendir(made.folder) : NULL;
    bool ok =
        stream ? read_entries(&made, stream, error) : FAIL_SYSTEM(error, path, "read the folder");
    if (stream)
        closedir(stream);
    folder_list_free(ok ? list : &made);
    if (ok)
        *list = made;
    return ok;
}

typedef struct {
    char text[NAME_MAX + 1];
} LowerName;

static LowerName lowered(Span text) {
    LowerName lower = {""};
    for (size_t i = 0; i < text.length && i < NAME_MAX; i++)
        lower.text[i] = ascii_lower(text.start[i]);
    return lower;
}

static bool passes(const FolderEntry *entry, const char *filter) {
    LowerName name = lowered(span_of(entry->name));
    bool hidden = name.text[0] == '.';
    Span rest = span_trim(span_of(filter));
    if (rest.length == 0)
        return !hidden;
    for (Span word; span_next_word(&rest, &word);) {
        while (word.length > 1 && strchr(",;", word.start[word.length - 1]))
            word.length--;
        LowerName wanted = lowered(word);
        bool is_pattern = strpbrk(wanted.text, "*?[");
        if (hidden &&
            (wanted.text[0] != '.' || (!is_pattern && strstr(name.text, wanted.text) != name.text)))
            continue;
        if (is_pattern ? entry->is_folder || fnmatch(wanted.text, name.text, 0) == 0
                       : strstr(name.text, wanted.text) != NULL)
            return true;
    }
    return false;
}

static int compare_entries(const void *first, const void *second) {
    const FolderEntry *a = first, *b = second;
    if (a->is_folder != b->is_folder)
        return b->is_folder - a->is_folder;
    int order = filename_compare(lowered(span_of(a->name)).text, lowered(span_of(b->name)).text);
    return order ? order : strcmp(a->name, b->name);
}

void folder_list_filter(FolderList *list, const char *filter) {
    list->shown = list->left_out = 0;
    for (size_t i = 0; i < list->count; i++) {
        FolderEntry entry = list->entries[i];
        if (passes(&entry, filter)) {
            list->entries[i] = list->entries[list->shown];
            list->entries[list->shown++] = entry;
        } else {
            list->left_out += entry.name[0] != '.';
        }
    }
    if (list->shown > 0)
        qsort(list->entries, list->shown, sizeof(FolderEntry), compare_entries);
}

#include "formats/inputs/gather.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "formats/filename.h"
#include "formats/inputs/classify.h"
#include "formats/registry.h"

#include <dirent.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char merged_ending[] = ".sct";

typedef struct {
    const InputRequest *request;
    Inputs *inputs;
    char *description;      /* its real path */
    char skipped[PATH_MAX]; /* the first sub-folder, archive or merged trace that was passed over */
} InputSearch;

/* Listing */

static bool add_file(InputSearch *search, const char *path, const struct stat *status, bool named,
                     Error *error) {
    Inputs *inputs = search->inputs;
    Input input = {
        .real_path = realpath(path, NULL), .size = (uint64_t)status->st_size, .named = named};
    if (!input.real_path)
        input.real_path = memory_copy_text(path, strlen(path), error);
    input.path = memory_copy_text(path, strlen(path), error);
    bool ok = input.path && input.real_path &&
              ARRAY_RESERVE(inputs->items, inputs->capacity, inputs->count + 1, error);
    if (!ok || (search->description && strcmp(search->description, input.real_path) == 0)) {
        input_free(&input);
        return ok;
    }
    input.name = filename_base(input.path);
    inputs->items[inputs->count++] = input;
    return true;
}

static void note_skipped(InputSearch *search, const char *path) {
    if (!search->skipped[0] || filename_compare(path, search->skipped) < 0)
        snprintf(search->skipped, sizeof search->skipped, "%s", path);
}

/* "*.bin" also chooses x.bin.gz. */
static bool matches(const char *pattern, const char *name) {
    char plain[NAME_MAX + 1];
    snprintf(plain, sizeof plain, "%.*s", (int)filename_uncompressed(name).length, name);
    return fnmatch(pattern, name, 0) == 0 || fnmatch(pattern, plain, 0) == 0;
}

static bool add_folder_entry(InputSearch *search, const char *folder, const char *name,
                             Error *error) {
    if (filename_is_auxiliary(name))
        return true;
    char path[PATH_MAX];
    const char *slash = filename_ends_with(folder, "/") ? "" : "/";
    if (snprintf(path, sizeof path, "%s%s%s", folder, slash, name) >= (int)sizeof path)
        return FAIL_AT(error, folder, 0, "the path of '%s' in it is too long", name);
    struct stat status;
    if (stat(path, &status) != 0)
        return FAIL_SYSTEM(error, path, "open");
    if (S_ISDIR(status.st_mode) || filename_ends_with(name, merged_ending)) {
        note_skipped(search, path);
        return true;
    }
    if (!S_ISREG(status.st_mode) ||
        (search->request->pattern && !matches(search->request->pattern, name)))
        return true;
    return add_file(search, path, &status, false, error);
}

static bool add_folder(InputSearch *search, const char *path, Error *error) {
    DIR *folder = opendir(path);
    if (!folder)
        return FAIL_SYSTEM(error, path, "open");
    bool ok = true;
    for (const struct dirent *entry; ok && (entry = readdir(folder));)
        ok = add_folder_entry(search, path, entry->d_name, error);
    closedir(folder);
    return ok;
}

/* An OTF2 archive keeps its events in a folder named as its anchor file is. */
static bool find_anchor(const char *folder, PathBuffer *anchor, struct stat *status) {
    size_t length = strlen(folder);
    while (length > 1 && folder[length - 1] == '/')
        length--;
    return snprintf(anchor->text, PATH_MAX, "%.*s.otf2", (int)length, folder) < PATH_MAX &&
           filename_find(anchor) && stat(anchor->text, status) == 0 && S_ISREG(status->st_mode);
}

static bool add_named(InputSearch *search, const char *path, Error *error) {
    struct stat status;
    if (stat(path, &status) != 0)
        return FAIL_SYSTEM(error, path, "open");
    if (S_ISREG(status.st_mode))
        return add_file(search, path, &status, true, error);
    if (!S_ISDIR(status.st_mode))
        return FAIL_AT(error, path, 0,
                       "a pipe or a device cannot be read as a trace; save it to a file first");
    PathBuffer anchor;
    if (find_anchor(path, &anchor, &status))
        return add_file(search, anchor.text, &status, true, error);
    return add_folder(search, path, error);
}

static int compare_names(const void *left, const void *right) {
    const Input *a = left, *b = right;
    int order = filename_compare(a->name, b->name);
    if (!order)
        order = strcmp(a->real_path, b->real_path);
    return order ? order : strcmp(a->path, b->path);
}

static int compare_real_paths(const void *left, const void *right) {
    const Input *a = left, *b = right;
    int order = strcmp(a->real_path, b->real_path);
    return order ? order : compare_names(a, b);
}

static void sort_and_drop_repeats(Inputs *inputs) {
    if (inputs->count == 0)
        return;
    qsort(inputs->items, inputs->count, sizeof(Input), compare_real_paths);
    size_t kept = 1;
    for (size_t i = 1; i < inputs->count; i++) {
        Input *last = &inputs->items[kept - 1], *input = &inputs->items[i];
        if (strcmp(last->real_path, input->real_path) == 0) {
            last->named |= input->named;
            input_free(input);
        } else {
            inputs->items[kept++] = *input;
        }
    }
    inputs->count = kept;
    qsort(inputs->items, inputs->count, sizeof(Input), compare_names);
}

/* Telling formats apart */

static bool classify_job(void *context, size_t job, size_t worker, Error *error) {
    (void)worker;
    const InputSearch *search = context;
    Input *input = &search->inputs->items[job];
    return (search->request->description ? classify_for_description(input, error)
                                         : classify_input(input, error)) &&
           progress_step(search->request->progress, "Reading", 0, 1, error);
}

static bool classify_all(InputSearch *search, Error *error) {
    return parallel_run(search->inputs->count, parallel_workers(), classify_job, search, error);
}

/* Replaces a companion file by the trace beside it that has the same stem. */
static bool replace_with_main_file(Input *companion, Error *error) {
    char folder[PATH_MAX] = ".";
    if (companion->name != companion->path)
        snprintf(folder, sizeof folder, "%.*s", (int)(companion->name - companion->path),
                 companion->path);
    Inputs beside = {0};
    bool ok = add_folder(&(InputSearch){&(InputRequest){0}, &beside}, folder, error);
    sort_and_drop_repeats(&beside);
    Span stem = filename_stem(companion->name);
    for (size_t i = 0; ok && i < beside.count && companion->kind != INPUT_TRACE; i++) {
        Input other = beside.items[i];
        Span other_stem = filename_stem(other.name);
        if (other_stem.length != stem.length ||
            memcmp(other_stem.start, stem.start, stem.length) != 0)
            continue;
        ok = classify_input(&other, error);
        if (ok && other.kind == INPUT_TRACE && other.format == companion->format) {
            beside.items[i] = *companion;
            *companion = other;
        }
    }
    inputs_free(&beside);
    if (ok && companion->kind != INPUT_TRACE)
        return FAIL_AT(error, companion->path, 0,
                       "this is only one part of a trace in the %s format; name the main file, or "
                       "the folder that holds it",
                       companion->format->name);
    return ok;
}

/* Error messages */

static void append_formats(Error *error) {
    text_append(error->text, sizeof error->text, ". Seecube reads these formats:");
    for (size_t i = 0; i < format_count(); i++)
        text_append(error->text, sizeof error->text, "%s %s", i ? "," : "", format_at(i)->name);
    text_append(error->text, sizeof error->text,
                ". A table needs a header row, such as time,node,event,peer,tag,bytes. For any "
                "other format, give a description with --describe");
}

/* A text may be unknown only because its first line is too long to look at. */
static bool first_line_is_readable(const char *path, Error *error) {
    LineReader *lines = lines_open(path, error);
    Line line;
    bool readable = lines && lines_next(lines, &line, error) != NEXT_FAILED;
    lines_close(lines);
    return readable;
}

static bool refuse_file(const Input *input, Error *error) {
    if (input->cut_off)
        return FAIL_AT(error, input->path, 0,
                       "the compressed data is cut off before the first event");
    if (input->kind == INPUT_EMPTY)
        return FAIL_AT(error, input->path, 0, "the file is empty: it holds no events");
    if (filename_ends_with(input->name, merged_ending))
        return FAIL_AT(error, input->path, 0,
                       "not a merged trace, or damaged at its start; merge it again");
    if (filename_has_extension(input->name, merged_ending))
        return FAIL_AT(error, input->path, 0, "a merged trace is read in place; %s it first",
                       filename_ends_with(input->name, ".gz") ? "gunzip" : "decompress");
    if (first_line_is_readable(input->path, error))
        error_set_at(error, input->path, 0, "not a trace in a known format");
    else if (input->lacks_bom)
        return false;
    append_formats(error);
    return false;
}

static bool refuse_all(const InputSearch *search, Error *error) {
    const Inputs *inputs = search->inputs;
    const char *first = search->request->paths[0];
    for (size_t i = 0; i < inputs->count; i++)
        if (inputs->items[i].named || inputs->items[i].lacks_bom)
            return refuse_file(&inputs->items[i], error);
    if (search->skipped[0])
        return FAIL_AT(
            error, first, 0,
            "no trace files directly in this folder; open something inside it, such as %s",
            search->skipped);
    if (search->request->pattern)
        return FAIL_AT(error, first, 0, "no file in this folder matches '%s'",
                       search->request->pattern);
    if (inputs->count == 0)
        return FAIL_AT(error, first, 0, "no trace files in this folder");
    return refuse_file(&inputs->items[0], error);
}

/* Archives */

/* The search of an unpacked archive for the one folder that holds a trace. */
typedef struct {
    const InputSearch *search;
    const char *archive;
    Inputs files; /* of that folder */
    bool has_merged;
} ArchiveSearch;

static bool search_tree(ArchiveSearch *tree, const char *folder, Error *error);

static int compare_entries(const struct dirent **a, const struct dirent **b) {
    return filename_compare((*a)->d_name, (*b)->d_name);
}

static bool search_subfolders(ArchiveSearch *tree, const char *folder, Error *error) {
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, compare_entries);
    if (count < 0)
        return FAIL_SYSTEM(error, folder, "open");
    bool ok = true;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        PathBuffer inner = filename_beside(folder, "%s/", name);
        struct stat status; /* with the slash, only a folder has one */
        tree->has_merged |= filename_ends_with(name, merged_ending);
        if (ok && strcmp(name, ".") != 0 && strcmp(name, "..") != 0 &&
            stat(inner.text, &status) == 0)
            ok = search_tree(tree, inner.text, error);
        free(entries[i]);
    }
    free(entries);
    return ok;
}

/* `folder` ends with a slash. As anywhere, what lies below a trace's folder is passed over. */
static bool search_tree(ArchiveSearch *tree, const char *folder, Error *error) {
    Inputs files = {0};
    InputSearch *search = memory_new(1, sizeof *search, error);
    if (!search)
        return false;
    *search = *tree->search;
    search->inputs = &files;
    bool ok = add_folder(search, folder, error);
    sort_and_drop_repeats(&files);
    ok = ok && classify_all(search, error);
    free(search);
    if (ok && !inputs_have_trace(&files, NULL)) {
        ok = search_subfolders(tree, folder, error);
    } else if (ok && tree->files.count > 0) {
        const Input *other = tree->files.items;
        ok = FAIL_AT(error, tree->archive, 0,
                     "several folders in it hold traces, such as %.*s and %s; unpack it, and name "
                     "the one to read",
                     (int)(other->name - other->path), other->path, folder);
    } else if (ok) {
        tree->files = files;
        return true;
    }
    inputs_free(&files);
    return ok;
}

static bool refuse_archive(const ArchiveSearch *tree, const Unpacked *unpacked, Error *error) {
    if (unpacked->cut_off)
        return FAIL_AT(error, tree->archive, 0,
                       "the archive is cut off before its first trace file");
    if (tree->has_merged)
        return FAIL_AT(error, tree->archive, 0,
                       "a merged trace is read in place; unpack the archive first");
    if (unpacked->skipped > 0)
        return FAIL_AT(error, tree->archive, 0,
                       "no trace files in this archive. Links in it, such as %s, are not followed",
                       unpacked->first_skipped);
    if (tree->search->request->pattern)
        return FAIL_AT(error, tree->archive, 0, "no file in this archive matches '%s'",
                       tree->search->request->pattern);
    error_set_at(error, tree->archive, 0, "no trace files in this archive");
    append_formats(error);
    return false;
}

/* Adds the files of the trace in an archive. */
static bool add_archive(InputSearch *search, const char *path, Error *error) {
    Inputs *inputs = search->inputs;
    ArchiveSearch tree = {search, path};
    const Unpacked *unpacked =
        unpack_archive(&inputs->workspace, path, search->request->progress, error);
    bool ok =
        unpacked && search_tree(&tree, unpacked->folder, error) &&
        (tree.files.count > 0 || refuse_archive(&tree, unpacked, error)) &&
        ARRAY_RESERVE(inputs->items, inputs->capacity, inputs->count + tree.files.count, error);
    while (ok && tree.files.count > 0) {
        Input *input = &inputs->items[inputs->count++];
        *input = tree.files.items[--tree.files.count];
        PathBuffer member =
            filename_beside(unpacked->shown, "%s", input->path + strlen(unpacked->folder));
        ok = memory_replace_text(&input->member, member.text, error);
    }
    inputs_free(&tree.files);
    return ok;
}

static bool replace_named_archives(InputSearch *search, Error *error) {
    Inputs *inputs = search->inputs;
    size_t count = inputs->count, kept = 0;
    for (size_t i = 0; i < count; i++)
        if (inputs->items[i].kind == INPUT_ARCHIVE && inputs->items[i].named &&
            !add_archive(search, inputs->items[i].path, error))
            return false;
    if (inputs->count == count)
        return true;
    for (size_t i = 0; i < inputs->count; i++) {
        if (inputs->items[i].kind == INPUT_ARCHIVE && inputs->items[i].named)
            input_free(&inputs->items[i]);
        else
            inputs->items[kept++] = inputs->items[i];
    }
    inputs->count = kept;
    qsort(inputs->items, inputs->count, sizeof(Input), compare_names);
    return true;
}

static bool decompress_otf2(InputSearch *search, Input *input, Error *error) {
    char *copy = NULL;
    if (input->kind != INPUT_TRACE || !input->format ||
        !filename_has_extension(input->name, ".otf2"))
        return true;
    if (!unpack_otf2(&search->inputs->workspace, input->path, search->request->progress, &copy,
                     error))
        return false;
    if (copy) {
        free(input->path);
        input->path = copy;
        input->name = filename_base(copy);
    }
    return true;
}

/* Gathering */

static bool resolve_kinds(InputSearch *search, Error *error) {
    Inputs *inputs = search->inputs;
    for (size_t i = 0; i < inputs->count; i++) {
        Input *input = &inputs->items[i];
        if (input->kind == INPUT_STUB)
            input->kind = inputs_in_series(inputs, input) ? INPUT_EMPTY : INPUT_UNKNOWN;
        if (input->kind == INPUT_ARCHIVE)
            note_skipped(search, input->path);
        if (input->kind == INPUT_UNKNOWN &&
            (input->named || (input->lacks_bom && inputs_in_series(inputs, input))))
            return refuse_file(input, error);
        if (input->named && input->kind == INPUT_COMPANION &&
            !inputs_have_trace(inputs, input->format) && !replace_with_main_file(input, error))
            return false;
    }
    return true;
}

bool inputs_gather(const InputRequest *request, Inputs *inputs, Error *error) {
    if (request->path_count == 0)
        return FAIL_USAGE(error, "no trace was named");
    InputSearch search = {request, inputs, NULL, ""};
    if (request->description)
        search.description = realpath(request->description, NULL);
    bool ok = true;
    for (size_t i = 0; ok && i < request->path_count; i++)
        ok = add_named(&search, request->paths[i], error);
    free(search.description);
    search.description = NULL;
    if (!ok)
        return false;
    sort_and_drop_repeats(inputs);
    ok = classify_all(&search, error) && replace_named_archives(&search, error) &&
         resolve_kinds(&search, error) && classify_copies(inputs, request->progress, error);
    for (size_t i = 0; ok && i < inputs->count; i++)
        ok = decompress_otf2(&search, &inputs->items[i], error);
    return ok && (inputs_have_trace(inputs, NULL) || refuse_all(&search, error));
}

#include "formats/inputs.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "formats/filename.h"

#include <dirent.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char merged_ending[] = ".sct";

typedef struct {
    const ReadRequest *request;
    const char *pattern;
    const Progress *progress;
    Inputs *inputs;
    char *description;    /* its real path */
    char inner[PATH_MAX]; /* the first sub-folder or merged trace that was passed over */
} Search;

static void input_free(Input *input) {
    free(input->path);
    free(input->real_path);
}

void inputs_free(Inputs *inputs) {
    for (size_t i = 0; i < inputs->count; i++)
        input_free(&inputs->items[i]);
    free(inputs->items);
    *inputs = (Inputs){0};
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

/* Listing */

static bool add_file(Search *search, const char *path, const struct stat *status, bool named,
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

static bool add_folder_entry(Search *search, const char *folder, const char *name, Error *error) {
    if (filename_is_aside(name))
        return true;
    char path[PATH_MAX];
    const char *slash = filename_ends_with(folder, "/") ? "" : "/";
    if (snprintf(path, sizeof path, "%s%s%s", folder, slash, name) >= (int)sizeof path)
        return FAIL_AT(error, folder, 0, "the path of '%s' in it is too long", name);
    struct stat status;
    if (stat(path, &status) != 0)
        return FAIL_SYSTEM(error, path, "open");
    if (S_ISDIR(status.st_mode) || filename_ends_with(name, merged_ending)) {
        if (!search->inner[0] || filename_compare(path, search->inner) < 0)
            memcpy(search->inner, path, strlen(path) + 1);
        return true;
    }
    if (!S_ISREG(status.st_mode) || (search->pattern && fnmatch(search->pattern, name, 0) != 0))
        return true;
    return add_file(search, path, &status, false, error);
}

static bool add_folder(Search *search, const char *path, Error *error) {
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
static bool find_anchor(const char *folder, char anchor[PATH_MAX], struct stat *status) {
    size_t length = strlen(folder);
    while (length > 1 && folder[length - 1] == '/')
        length--;
    return snprintf(anchor, PATH_MAX, "%.*s.otf2", (int)length, folder) < PATH_MAX &&
           stat(anchor, status) == 0 && S_ISREG(status->st_mode);
}

static bool add_named(Search *search, const char *path, Error *error) {
    struct stat status;
    if (stat(path, &status) != 0)
        return FAIL_SYSTEM(error, path, "open");
    if (S_ISREG(status.st_mode))
        return add_file(search, path, &status, true, error);
    if (!S_ISDIR(status.st_mode))
        return FAIL_AT(error, path, 0,
                       "a pipe or a device cannot be read as a trace; save it to a file first");
    char anchor[PATH_MAX];
    if (find_anchor(path, anchor, &status))
        return add_file(search, anchor, &status, true, error);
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

static InputKind unclaimed_kind(Span head) {
    if (head.length == PROBE_SIZE)
        return INPUT_UNKNOWN;
    const char *end = head.start + head.length;
    for (Span line; span_next_field(&head, '\n', &line);) {
        bool blank = line.length == 0 || line.start[0] == '#' || span_is(line, "\r");
        if (!blank)
            return memchr(line.start, '\n', (size_t)(end - line.start)) ? INPUT_UNKNOWN
                                                                        : INPUT_STUB;
    }
    return INPUT_EMPTY;
}

static bool classify(Input *input, Error *error) {
    char head[PROBE_SIZE + 1];
    Probe probe = {input->path, {head, 0}, !input->named};
    if (!lines_peek(input->path, head, PROBE_SIZE, &probe.head.length, error))
        return false;
    head[probe.head.length] = '\0';
    for (size_t i = 0; probe.head.length && i < reader_count(); i++) {
        Claim claim = reader_at(i)->probe(&probe);
        if (claim != CLAIM_NONE) {
            input->kind = claim == CLAIM_TRACE ? INPUT_TRACE : INPUT_COMPANION;
            input->reader = reader_at(i);
            return true;
        }
    }
    input->kind = unclaimed_kind(probe.head);
    return true;
}

static bool classify_job(void *context, size_t job, size_t worker, Error *error) {
    (void)worker;
    const Search *search = context;
    return classify(&search->inputs->items[job], error) &&
           progress_step(search->progress, "Reading", 0, 1, error);
}

static bool has_trace(const Inputs *inputs, const Reader *reader) {
    for (size_t i = 0; i < inputs->count; i++)
        if (inputs->items[i].kind == INPUT_TRACE && (!reader || inputs->items[i].reader == reader))
            return true;
    return false;
}

/* Puts in a companion's place the trace beside it that has the same stem. */
static bool lead_to_main_file(Input *companion, Error *error) {
    char folder[PATH_MAX] = ".";
    if (companion->name != companion->path)
        snprintf(folder, sizeof folder, "%.*s", (int)(companion->name - companion->path),
                 companion->path);
    Inputs beside = {0};
    bool ok = add_folder(&(Search){.inputs = &beside}, folder, error);
    sort_and_drop_repeats(&beside);
    Span stem = filename_stem(companion->name);
    for (size_t i = 0; ok && i < beside.count && companion->kind != INPUT_TRACE; i++) {
        Input other = beside.items[i];
        Span other_stem = filename_stem(other.name);
        if (other_stem.length != stem.length ||
            memcmp(other_stem.start, stem.start, stem.length) != 0)
            continue;
        ok = classify(&other, error);
        if (ok && other.kind == INPUT_TRACE && other.reader == companion->reader) {
            beside.items[i] = *companion;
            *companion = other;
        }
    }
    inputs_free(&beside);
    if (ok && companion->kind != INPUT_TRACE)
        return FAIL_AT(error, companion->path, 0,
                       "this is only one part of a trace in the %s format; name the main file, or "
                       "the folder that holds it",
                       companion->reader->name);
    return ok;
}

/* Refusals */

static void append_formats(Error *error) {
    text_append(error->text, sizeof error->text, ". Seecube reads these formats:");
    for (size_t i = 0; i < reader_count(); i++)
        text_append(error->text, sizeof error->text, "%s %s", i ? "," : "", reader_at(i)->name);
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
    if (input->kind == INPUT_EMPTY)
        return FAIL_AT(error, input->path, 0, "the file is empty: it holds no events");
    if (filename_ends_with(input->name, merged_ending))
        return FAIL_AT(error, input->path, 0,
                       "not a merged trace, or damaged at its start; merge it again");
    if (filename_ends_with(input->name, ".sct.gz"))
        return FAIL_AT(error, input->path, 0, "a merged trace is read in place; gunzip it first");
    if (first_line_is_readable(input->path, error))
        error_set_at(error, input->path, 0, "not a trace in a known format");
    append_formats(error);
    return false;
}

static bool refuse_all(const Search *search, Error *error) {
    const Inputs *inputs = search->inputs;
    const char *first = search->request->paths[0];
    for (size_t i = 0; i < inputs->count; i++)
        if (inputs->items[i].named)
            return refuse_file(&inputs->items[i], error);
    if (search->inner[0])
        return FAIL_AT(
            error, first, 0,
            "no trace files directly in this folder; open something inside it, such as %s",
            search->inner);
    if (search->pattern)
        return FAIL_AT(error, first, 0, "no file in this folder matches '%s'", search->pattern);
    if (inputs->count == 0)
        return FAIL_AT(error, first, 0, "no trace files in this folder");
    return refuse_file(&inputs->items[0], error);
}

static bool choose_readers(Search *search, Error *error) {
    Inputs *inputs = search->inputs;
    if (!parallel_run(inputs->count, parallel_workers(), classify_job, search, error))
        return false;
    for (size_t i = 0; i < inputs->count; i++) {
        Input *input = &inputs->items[i];
        if (input->kind == INPUT_STUB)
            input->kind = inputs_in_series(inputs, input) ? INPUT_EMPTY : INPUT_UNKNOWN;
        if (input->named && input->kind == INPUT_UNKNOWN)
            return refuse_file(input, error);
        if (input->named && input->kind == INPUT_COMPANION && !has_trace(inputs, input->reader) &&
            !lead_to_main_file(input, error))
            return false;
    }
    return true;
}

bool inputs_gather(const ReadRequest *request, const char *pattern, const Progress *progress,
                   Inputs *inputs, Error *error) {
    if (request->path_count == 0)
        return FAIL_USAGE(error, "no trace was named");
    Search search = {request, pattern, progress, inputs, NULL, ""};
    if (request->description)
        search.description = realpath(request->description, NULL);
    bool ok = true;
    for (size_t i = 0; ok && i < request->path_count; i++)
        ok = add_named(&search, request->paths[i], error);
    free(search.description);
    if (!ok)
        return false;
    sort_and_drop_repeats(inputs);
    if (!request->description && !choose_readers(&search, error))
        return false;
    return has_trace(inputs, NULL) || refuse_all(&search, error);
}

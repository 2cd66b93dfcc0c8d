#include "cli/recording.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "base/storage/output.h"
#include "formats/filename.h"
#include "formats/recording/finish.h"
#include "text/number.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    char text[PATH_MAX];
} FilePath;

static FilePath path_in(const char *folder, const char *name) {
    FilePath path;
    if (snprintf(path.text, sizeof path.text, "%s/%s", folder, name) >= PATH_MAX)
        path.text[0] = '\0';
    return path;
}

/* What follows "rank-N.scr", "rank-N.csv" or the name of the file of call sites; or NULL. */
static const char *rank_file_ending(const char *name) {
    size_t digits = strncmp(name, "rank-", 5) == 0 ? strspn(name + 5, "0123456789") : 0;
    if (digits == 0)
        return strncmp(name, PLACES_FILE, strlen(PLACES_FILE)) == 0 ? name + strlen(PLACES_FILE)
                                                                    : NULL;
    const char *dot = name + 5 + digits;
    return strncmp(dot, ".csv", 4) == 0 || strncmp(dot, RECORDING_ENDING, 4) == 0 ? dot + 4 : NULL;
}

static int is_rank_file(const struct dirent *entry) {
    static const char *const endings[] = {"",     ".gz",   ".xz", ".zst", ".bz2",
                                          ".lz4", ".lzma", ".z",  ".zip"};
    const char *ending = rank_file_ending(entry->d_name);
    for (size_t i = 0; ending && i < COUNT_OF(endings); i++)
        if (span_is(span_of(ending), endings[i]))
            return true;
    return false;
}

/* On failure errno says why. */
typedef bool (*FileVisitor)(const char *path, const char *name, void *context);

/* The list is made first, so a visitor may move and delete. */
static bool visit_rank_files(const char *folder, FileVisitor visit, void *context,
                             const char *action, Error *error) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_rank_file, NULL);
    bool ok = count >= 0 || FAIL_SYSTEM(error, folder, "read the folder");
    for (int i = 0; i < count; i++) {
        FilePath path = path_in(folder, entries[i]->d_name);
        ok = ok && (visit(path.text, entries[i]->d_name, context) ||
                    FAIL_SYSTEM(error, path.text, action));
        free(entries[i]);
    }
    free((void *)entries);
    return ok;
}

static bool move_file(const char *path, const char *name, void *folder) {
    return rename(path, path_in(folder, name).text) == 0;
}

static bool delete_file(const char *path, const char *name, void *context) {
    (void)name, (void)context;
    return unlink(path) == 0;
}

static size_t announced_ranks(const char *head) {
    static const char key[] = "\n# nodes: ";
    const char *line = strstr(head, key);
    int64_t ranks = 0;
    if (line) {
        const char *number = line + strlen(key);
        number_parse_integer((Span){number, strcspn(number, "\n")}, 0, INT32_MAX, &ranks);
    }
    return (size_t)ranks;
}

/* A job's script may have compressed the file, which is then taken to be complete. */
static bool inspect_table(const char *path, const char *name, RecordingState *state) {
    static const char last_line[] = "\n# end\n";
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    char head[512] = "", tail[sizeof last_line] = "";
    off_t size = lseek(descriptor, 0, SEEK_END), tail_size = (off_t)strlen(last_line);
    bool readable =
        pread(descriptor, head, sizeof head - 1, 0) >= 0 &&
        (size < tail_size || pread(descriptor, tail, (size_t)tail_size, size - tail_size) >= 0);
    close(descriptor);
    bool compressed = size > 0 && rank_file_ending(name)[0];
    state->begun += compressed || strstr(head, ",event");
    state->complete += compressed || strcmp(tail, last_line) == 0;
    state->ranks = GREATER(state->ranks, announced_ranks(head));
    return readable;
}

typedef struct {
    RecordingState *state;
    Places *places; /* may be NULL */
} FolderInspection;

static bool is_binary(const char *name) {
    return name[0] == 'r' && filename_has_extension(name, RECORDING_ENDING);
}

/* A file that cannot be read counts as one that was not written. */
static bool inspect_file(const char *path, const char *name, void *context) {
    const FolderInspection *self = context;
    RecordingState *state = self->state;
    if (name[0] != 'r')
        return true;
    state->files++;
    if (!is_binary(name) || rank_file_ending(name)[0])
        return inspect_table(path, name, state);
    RankFileState file;
    Error ignored;
    recording_file_inspect(path, self->places, &file, &ignored);
    state->begun += file.begun;
    state->complete += file.complete;
    state->ranks = GREATER(state->ranks, file.ranks);
    return true;
}

static bool inspect(const char *folder, Places *places, RecordingState *state, Error *error) {
    *state = (RecordingState){0};
    return visit_rank_files(folder, inspect_file, &(FolderInspection){state, places}, "read",
                            error);
}

typedef struct {
    Gaps gaps;
    Error *error;
    bool failed;
} TableConversion;

static bool find_gaps(const char *path, const char *name, void *context) {
    TableConversion *self = context;
    self->failed =
        self->failed || (is_binary(name) && !gaps_add_file(&self->gaps, path, self->error));
    return true;
}

static bool convert_file(const char *path, const char *name, void *context) {
    TableConversion *self = context;
    if (self->failed || !is_binary(name))
        return true;
    PathBuffer table = filename_beside(path, "%.*s.csv", (int)strcspn(name, "."), name);
    self->failed = !recording_file_to_table(path, &self->gaps, table.text, self->error);
    return self->failed || unlink(path) == 0;
}

static bool convert_to_tables(const char *folder, Error *error) {
    TableConversion self = {.error = error};
    bool ok = visit_rank_files(folder, find_gaps, &self, "read", error);
    gaps_finish(&self.gaps);
    ok = ok && visit_rank_files(folder, convert_file, &self, "delete", error) && !self.failed;
    gaps_free(&self.gaps);
    return ok;
}

bool recording_finish(const char *folder, bool as_tables, RecordingState *state, Error *warning,
                      Error *error) {
    warning->kind = ERROR_NONE;
    Places *places = as_tables ? NULL : places_new(warning);
    bool ok = inspect(folder, places, state, error);
    Error failure;
    if (ok &&
        !(as_tables ? convert_to_tables(folder, &failure)
                    : !places || places_store(places, path_in(folder, PLACES_FILE).text, &failure)))
        *warning = failure;
    places_free(places);
    return ok;
}

static bool count_file(const char *path, const char *name, void *count) {
    (void)path, (void)name;
    ++*(size_t *)count;
    return true;
}

bool recording_has_earlier(const char *folder) {
    size_t count = 0;
    Error ignored;
    visit_rank_files(path_in(folder, RECORDING_EARLIER).text, count_file, &count, "read", &ignored);
    return count > 0;
}

/* The subfolder stays if the user has put something else into it. */
static bool empty_subfolder(const char *folder, FileVisitor visit, const char *action,
                            Error *error) {
    FilePath earlier = path_in(folder, RECORDING_EARLIER);
    if (!visit_rank_files(earlier.text, visit, (void *)folder, action, error))
        return false;
    rmdir(earlier.text);
    return true;
}

bool recording_restore_earlier(const char *folder, Error *error) {
    return !recording_has_earlier(folder) ||
           (visit_rank_files(folder, delete_file, NULL, "delete", error) &&
            empty_subfolder(folder, move_file, "move back", error));
}

bool recording_delete_earlier(const char *folder, Error *error) {
    return !recording_has_earlier(folder) || empty_subfolder(folder, delete_file, "delete", error);
}

static bool set_aside(const char *folder, Error *error) {
    FilePath earlier = path_in(folder, RECORDING_EARLIER);
    if (!output_make_folder(earlier.text, error))
        return false;
    if (visit_rank_files(folder, move_file, earlier.text, "move aside", error))
        return true;
    Error ignored;
    empty_subfolder(folder, move_file, "move back", &ignored);
    return false;
}

bool recording_prepare(const char *folder, bool replace, Error *error) {
    RecordingState state;
    if (access(folder, W_OK | X_OK) != 0)
        return FAIL_SYSTEM(error, folder, "write to the folder");
    if (!inspect(folder, NULL, &state, error))
        return false;
    /* The subfolder outlasts a `record` that was killed, or whose job could not write. */
    bool has_earlier = recording_has_earlier(folder);
    if (!replace && (state.files > 0 || has_earlier))
        return FAIL_AT(error, folder, 0,
                       "it holds an earlier recording; name another folder, or give --replace");
    if (has_earlier && state.begun > 0)
        return FAIL_AT(error, folder, 0,
                       "it holds two recordings; move or delete the older, in " RECORDING_EARLIER);
    if (has_earlier)
        return visit_rank_files(folder, delete_file, NULL, "delete", error);
    return state.files == 0 || set_aside(folder, error);
}

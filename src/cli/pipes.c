#include "cli/pipes.h"

#include "base/memory.h"
#include "base/storage/output.h"
#include "base/storage/scratch.h"
#include "formats/filename.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIECE_SIZE = 64 << 10 };

static const char standard_input[] = "/dev/stdin";

/* The descriptor of ours that a path stands for, as those of a shell's <(...) do; or -1. */
static int descriptor_of(const char *path) {
    int64_t number = STDIN_FILENO;
    bool ours = strcmp(path, standard_input) == 0 ||
                (filename_is_descriptor(path) &&
                 number_parse_integer(span_of(filename_base(path)), 0, INT_MAX, &number));
    return ours ? (int)number : -1;
}

static bool copy_all(const char *path, int source, int copy, const Progress *progress,
                     Error *error) {
    char piece[PIECE_SIZE];
    for (uint64_t done = 0;;) {
        ssize_t got = read(source, piece, sizeof piece);
        if (got < 0 && errno != EINTR)
            return FAIL_SYSTEM(error, path, "read");
        /* Ctrl-C ends the writer too, and what it had written is not the whole trace. */
        if (!progress_step(progress, "Reading a pipe", 0, 1, error))
            return false;
        if (got == 0)
            return true;
        size_t size = got > 0 ? (size_t)got : 0;
        if (!output_write_at(copy, "a working file (TMPDIR sets where)", piece, size, done, error))
            return false;
        done += size;
    }
}

/* The copy takes the pipe's descriptor, so that a path which names that stays good. */
static bool put_copy_in_place(const char *path, int source, const Progress *progress,
                              Error *error) {
    int copy = scratch_open_file(error);
    if (copy < 0)
        return false;
    bool ok = copy_all(path, source, copy, progress, error) &&
              (dup2(copy, source) >= 0 || FAIL_SYSTEM(error, path, "read"));
    close(copy);
    return ok;
}

/* `*path` may be left pointing into `name`. What is wrong with any other path is for its reader. */
static bool replace(const char **path, ShortText *name, const Progress *progress, Error *error) {
    if (strcmp(*path, "-") == 0)
        *path = standard_input;
    struct stat status;
    if (stat(*path, &status) != 0 || !(S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)))
        return true;
    int source = descriptor_of(*path);
    if (source >= 0)
        return put_copy_in_place(*path, source, progress, error);
    if ((source = open(*path, O_RDONLY | O_CLOEXEC)) < 0)
        return FAIL_SYSTEM(error, *path, "open");
    if (!put_copy_in_place(*path, source, progress, error))
        return false;
    snprintf(name->text, sizeof name->text, "/dev/fd/%d", source);
    *path = name->text;
    return true;
}

static bool replace_setting(char **setting, const Progress *progress, Error *error) {
    const char *path = *setting;
    ShortText name;
    return !path || (replace(&path, &name, progress, error) &&
                     (path == *setting || memory_replace_text(setting, path, error)));
}

bool pipes_replace(Invocation *invocation, Error *error) {
    Settings *settings = &invocation->settings;
    ModelOptions *model = &settings->model;
    VersusOptions *versus = &settings->versus;
    char **read_again[] = {&versus->trace,        &versus->placement,  &versus->topology,
                           &versus->routes,       &versus->host_names, &model->placement,
                           &model->topology,      &model->routes,      &model->host_names,
                           &settings->description};
    size_t count = invocation->inputs.count;
    ShortText *names = invocation->pipe_names = memory_new(count, sizeof *names, error);
    bool ok = names != NULL;
    for (size_t i = 0; ok && i < count; i++)
        ok = replace(&invocation->words[i], &names[i], invocation->progress, error);
    for (size_t i = 0; ok && i < COUNT_OF(read_again); i++)
        ok = replace_setting(read_again[i], invocation->progress, error);
    return ok;
}

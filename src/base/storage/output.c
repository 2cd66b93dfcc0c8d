#define _GNU_SOURCE /* O_TMPFILE */

#include "base/storage/output.h"

#include "base/memory.h"
#include "base/span.h"
#include "base/storage/mapping.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NAME_ATTEMPTS = 100 };

struct Output {
    char *name;               /* as the user gave it */
    char target[PATH_MAX];    /* with links resolved, so that they survive the rename */
    char temporary[PATH_MAX]; /* empty while the file has no name */
    FileKind kind;
    bool in_place;
    FILE *stream;
};

static int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

static void name_temporary(Output *output, int attempt) {
    output->temporary[0] = '\0';
    text_append(output->temporary, PATH_MAX, "%.*s.seecube-%ld-%lx-%d",
                folder_length(output->target), output->target, (long)getpid(),
                (unsigned long)(uintptr_t)output, attempt);
}

static int create_file(Output *output) {
#ifdef O_TMPFILE
    char folder[PATH_MAX] = "";
    text_append(folder, sizeof folder, "%.*s.", folder_length(output->target), output->target);
    int unnamed = access("/proc/self/fd", X_OK) == 0
                      ? open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666)
                      : -1;
    if (unnamed >= 0)
        return unnamed;
#endif
    for (int attempt = 0; attempt < NAME_ATTEMPTS; attempt++) {
        name_temporary(output, attempt);
        int descriptor = open(output->temporary, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
        if (descriptor >= 0)
            return descriptor;
        output->temporary[0] = '\0';
        if (errno != EEXIST)
            break;
    }
    return -1;
}

static bool is_standard_output(const char *path) {
    return strcmp(path, "/dev/stdout") == 0 || strcmp(path, "-") == 0;
}

bool output_is_stream(const char *path) {
    struct stat found;
    return is_standard_output(path) || (stat(path, &found) == 0 && !S_ISREG(found.st_mode));
}

static int open_descriptor(Output *output, const char *path) {
    struct stat old;
    bool exists = stat(path, &old) == 0;
    output->in_place = output_is_stream(path);
    if (output->in_place)
        return is_standard_output(path) ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                                        : open(path, O_WRONLY | O_CLOEXEC);
    if (exists && access(path, W_OK) != 0)
        return -1;
    if (!exists && (errno != ENOENT || path[0] == '\0'))
        return -1;
    if (!exists || !realpath(path, output->target))
        snprintf(output->target, PATH_MAX, "%s", path);
    int descriptor = create_file(output);
    if (descriptor >= 0 && exists)
        fchmod(descriptor, old.st_mode & 0777);
    return descriptor;
}

Output *output_open(const char *path, Error *error) {
    return output_open_as(path, FILE_KIND_OTHER, error);
}

Output *output_open_as(const char *path, FileKind kind, Error *error) {
    if (!output_is_stream(path) && !protected_check(path, kind, error))
        return NULL;
    Output *output = memory_new(1, sizeof *output, error);
    if (!output || !memory_replace_text(&output->name, path, error)) {
        free(output);
        return NULL;
    }
    output->kind = kind;
    int descriptor = open_descriptor(output, path);
    output->stream = descriptor >= 0 ? fdopen(descriptor, "w") : NULL;
    if (!output->stream) {
        error_set_system(error, path, "write");
        if (descriptor >= 0)
            close(descriptor);
        output_discard(output);
        return NULL;
    }
    return output;
}

FILE *output_stream(Output *output) {
    return output->stream;
}

int output_descriptor(const Output *output) {
    return fileno(output->stream);
}

static bool link_temporary(Output *output) {
    char handle[64];
    snprintf(handle, sizeof handle, "/proc/self/fd/%d", output_descriptor(output));
    for (int attempt = 0; attempt < NAME_ATTEMPTS; attempt++) {
        name_temporary(output, attempt);
        if (linkat(AT_FDCWD, handle, AT_FDCWD, output->temporary, AT_SYMLINK_FOLLOW) == 0)
            return true;
        output->temporary[0] = '\0';
        if (errno != EEXIST)
            break;
    }
    return false;
}

/* On failure errno says why. */
static bool finish(Output *output) {
    if (fflush(output->stream) != 0)
        return false;
    if (ferror(output->stream)) {
        errno = errno == ENOSPC || errno == EFBIG || errno == EDQUOT ? errno : EIO;
        return false;
    }
    if (!output->in_place && !output->temporary[0] && !link_temporary(output))
        return false;
    FILE *stream = output->stream;
    output->stream = NULL;
    return fclose(stream) == 0 &&
           (output->in_place || rename(output->temporary, output->target) == 0);
}

/* Inputs may have been opened since the output was. Settings and colours depend on no trace. */
static bool may_commit(const Output *output, Error *error) {
    bool from_trace = output->kind != FILE_KIND_SETTINGS && output->kind != FILE_KIND_COLORS;
    return (output->in_place || protected_check(output->name, output->kind, error)) &&
           (!from_trace || mapping_check_all(error));
}

bool output_commit(Output *output, Error *error) {
    bool ok =
        may_commit(output, error) && (finish(output) || FAIL_SYSTEM(error, output->name, "write"));
    if (ok)
        output->temporary[0] = '\0';
    output_discard(output);
    return ok;
}

void output_discard(Output *output) {
    if (!output)
        return;
    if (output->stream)
        fclose(output->stream);
    if (output->temporary[0])
        unlink(output->temporary);
    free(output->name);
    free(output);
}

bool output_write_at(int descriptor, const char *name, const void *bytes, size_t size,
                     uint64_t offset, Error *error) {
    for (size_t done = 0; done < size;) {
        ssize_t written =
            pwrite(descriptor, (const char *)bytes + done, size - done, (off_t)(offset + done));
        if (written < 0 && errno != EINTR)
            return FAIL_SYSTEM(error, name, "write");
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

/* It looks only after it has tried, since another process may make the folder at the same time. */
static bool make_one_folder(const char *path) {
    if (mkdir(path, 0777) == 0)
        return true;
    int cause = errno;
    struct stat found;
    bool exists = stat(path, &found) == 0 && S_ISDIR(found.st_mode);
    errno = cause;
    return exists;
}

bool output_make_folder(const char *path, Error *error) {
    size_t length = strlen(path);
    char *partial = memory_copy_text(path, length, error);
    bool ok = partial != NULL;
    for (size_t end = 1; ok && end <= length; end++) {
        if (end < length && path[end] != '/')
            continue;
        partial[end] = '\0';
        ok = make_one_folder(partial) || FAIL_SYSTEM(error, partial, "make the folder");
        partial[end] = path[end];
    }
    free(partial);
    return ok;
}

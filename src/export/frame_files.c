#include "export/frame_files.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "base/storage/mapping.h"
#include "base/storage/output.h"
#include "formats/filename.h"
#include "text/digits.h"

#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct FrameFiles {
    const char *pattern;
    size_t count;
    bool *pending; /* by frame: its hidden file exists */
};

typedef struct {
    char text[PATH_MAX];
} FramePath;

/* Names */

static const char digits[] = "0123456789";

/* The length of the place for a number that starts here, or 0. */
static size_t placeholder_length(const char *at) {
    size_t width = *at == '%' ? strspn(at + 1, digits) : 0;
    if (*at != '%' || width > 2 || at[1 + width] != 'd')
        return 0;
    unsigned char after = (unsigned char)ascii_lower(at[2 + width]);
    bool begins_word = (after >= 'a' && after <= 'z') || after > SCHAR_MAX;
    return begins_word && at[1] != '0' ? 0 : 2 + width;
}

static size_t literal_length(const char *at) {
    return at[0] == '%' && at[1] == '%' ? 2 : 1;
}

bool frame_files_is_pattern(const char *name) {
    for (const char *at = name; *at; at += literal_length(at))
        if (placeholder_length(at))
            return true;
    return false;
}

static FramePath frame_name(const char *pattern, size_t number) {
    FramePath name = {""};
    for (const char *at = pattern; *at;) {
        size_t length = placeholder_length(at);
        size_t used = strlen(name.text);
        if (length)
            snprintf(name.text + used, PATH_MAX - used, "%0*zu", (int)strtol(at + 1, NULL, 10),
                     number);
        else if (used + 1 < PATH_MAX)
            name.text[used] = *at;
        at += length ? length : literal_length(at);
    }
    return name;
}

static FramePath hidden_name(const FrameFiles *files, size_t number) {
    FramePath name = frame_name(files->pattern, number);
    size_t folder = (size_t)(filename_base(name.text) - name.text);
    snprintf(name.text + folder, PATH_MAX - folder, ".seecube-%ld-%lx-%zu", (long)getpid(),
             (unsigned long)(uintptr_t)files, number);
    return name;
}

/* A shell's pattern that matches every frame's name, and some others. */
static FramePath wildcard_name(const char *pattern) {
    static const char any_number[] = "[0-9]*";
    FramePath name = {""};
    char *out = name.text;
    for (const char *at = pattern; *at && out + sizeof any_number < name.text + PATH_MAX;) {
        size_t length = placeholder_length(at);
        if (length) {
            out = stpcpy(out, any_number);
        } else {
            if (strchr("*?[\\", *at))
                *out++ = '\\';
            *out++ = *at;
        }
        at += length ? length : literal_length(at);
    }
    return name;
}

/* Whether the path is the name of a frame, and of which. */
static bool frame_number(const char *pattern, const char *path, size_t *number) {
    size_t start = 0;
    for (const char *at = pattern; !placeholder_length(at); at += literal_length(at))
        start++;
    if (strlen(path) <= start)
        return false;
    /* The text after the number may begin with digits too, so each length is tried. */
    uint64_t value = 0;
    for (const char *at = path + start; value < UINT32_MAX && digits_read(at, 1, &value); at++) {
        *number = (size_t)value;
        if (strcmp(frame_name(pattern, *number).text, path) == 0)
            return true;
    }
    return false;
}

/* What is there already */

/* Whether it begins as the ending of its name says. */
static bool is_picture(const char *path) {
    const char *signature = picture_formats[picture_format_of(path)].signature;
    char head[8] = "";
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    bool fits = fread(head, strlen(signature), 1, file) == 1 && strcmp(head, signature) == 0;
    fclose(file);
    return fits;
}

/* A file that has a frame's name is replaced or, if it lies beyond the new sequence, deleted. */
static bool check_existing(const char *path, size_t number, size_t count, size_t earlier,
                           Error *error) {
    struct stat status;
    if (stat(path, &status) != 0)
        return true;
    if (!protected_check(path, FILE_KIND_OTHER, error))
        return false;
    if (!S_ISREG(status.st_mode) || (number >= count && (number >= earlier || !is_picture(path))))
        return FAIL_AT(error, path, 0,
                       "it has a frame's name, but is not part of an earlier sequence from 0; "
                       "move it, or choose another name");
    return access(path, W_OK) == 0 || FAIL_SYSTEM(error, path, "write");
}

/* The frames that are numbered from 0 with no gap. A name that had to be cut has no number. */
static size_t earlier_length(const char *pattern) {
    size_t length = 0;
    for (;; length++) {
        FramePath name = frame_name(pattern, length);
        if (strlen(name.text) + 1 == PATH_MAX || access(name.text, F_OK) != 0)
            return length;
    }
}

bool frame_files_check(const char *pattern, size_t count, size_t *replaced, Error *error) {
    size_t earlier = earlier_length(pattern);
    glob_t found = {0};
    bool ok = glob(wildcard_name(pattern).text, 0, NULL, &found) != GLOB_NOSPACE ||
              FAIL_AT(error, pattern, 0, "out of memory for the list of frames");
    *replaced = 0;
    for (size_t i = 0, number; ok && i < found.gl_pathc; i++) {
        if (!frame_number(pattern, found.gl_pathv[i], &number))
            continue;
        ok = check_existing(found.gl_pathv[i], number, count, earlier, error);
        ++*replaced;
    }
    globfree(&found);
    return ok;
}

/* Writing */

bool frame_files_try(const char *pattern, Error *error) {
    Output *first = output_open(frame_name(pattern, 0).text, error);
    output_discard(first);
    return first != NULL;
}

FrameFiles *frame_files_open(const char *pattern, size_t count, Error *error) {
    size_t replaced;
    if (!frame_files_check(pattern, count, &replaced, error))
        return NULL;
    FrameFiles *files = memory_new(1, sizeof *files, error);
    if (!files)
        return NULL;
    *files = (FrameFiles){pattern, count, memory_new(count, sizeof(bool), error)};
    if (files->pending)
        return files;
    free(files);
    return NULL;
}

bool frame_files_write(FrameFiles *files, size_t number, const PictureFile *frame, Error *error) {
    FramePath name = frame_name(files->pattern, number);
    FILE *stream = fopen(hidden_name(files, number).text, "wbxe");
    if (!stream)
        return FAIL_SYSTEM(error, name.text, "write");
    files->pending[number] = true;
    bool written = picture_file_write(frame, stream, name.text, error);
    bool closed = fclose(stream) == 0;
    return written && (closed || FAIL_SYSTEM(error, name.text, "write"));
}

/* All earlier frames go before the first new one comes, so that not even a kill mixes them. */
static bool remove_earlier(const FrameFiles *files, Error *error) {
    size_t replaced;
    if (!frame_files_check(files->pattern, files->count, &replaced, error))
        return false;
    for (size_t number = GREATER(replaced, files->count); number-- > 0;) {
        FramePath name = frame_name(files->pattern, number);
        if (unlink(name.text) != 0 && errno != ENOENT)
            return FAIL_SYSTEM(error, name.text, "replace");
    }
    return true;
}

bool frame_files_commit(FrameFiles *files, Error *error) {
    bool ok = mapping_check_all(error) && remove_earlier(files, error);
    for (size_t number = 0; ok && number < files->count; number++) {
        FramePath name = frame_name(files->pattern, number);
        ok = rename(hidden_name(files, number).text, name.text) == 0 ||
             FAIL_SYSTEM(error, name.text, "write");
        files->pending[number] = !ok;
    }
    frame_files_discard(files);
    return ok;
}

void frame_files_discard(FrameFiles *files) {
    if (!files)
        return;
    for (size_t number = 0; number < files->count; number++)
        if (files->pending[number])
            unlink(hidden_name(files, number).text);
    free(files->pending);
    free(files);
}

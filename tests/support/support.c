#include "support/support.h"

#include "base/storage/output.h"

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zlib.h>

extern char **environ;

/* Everything handed out stays reachable, so that it is not reported as a leak. */
typedef struct Kept {
    struct Kept *next;
    char text[];
} Kept;

static Kept *kept;
static char folder[PATH_MAX];

void support_fail(const char *message, const char *file, int line) {
    print_error("%s\n", message);
    _fail(file, line);
    abort();
}

void support_contains(const char *text, const char *part, const char *file, int line) {
    if (!text || !strstr(text, part))
        support_fail(test_format("'%s' is not in:\n%s", part, text ? text : "NULL"), file, line);
}

static void require(bool condition, const char *what) {
    if (!condition)
        support_fail(what, __FILE__, __LINE__);
}

static char *keep(size_t length) {
    Kept *item = calloc(1, sizeof *item + length + 1);
    require(item, "out of memory");
    item->next = kept;
    kept = item;
    return item->text;
}

const char *test_format(const char *format, ...) {
    va_list list;
    va_start(list, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, list);
    va_end(list);
    char *text = keep(length);
    va_start(list, format);
    vsnprintf(text, length + 1, format, list);
    va_end(list);
    return text;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    return remove(path);
}

static void remove_folder(void) {
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *test_path(const char *name) {
    if (!folder[0]) {
        const char *parent = getenv("TMPDIR");
        snprintf(folder, sizeof folder, "%s/seecube-test-XXXXXX", parent ? parent : "/tmp");
        require(mkdtemp(folder), "cannot make a folder for the test");
        atexit(remove_folder);
        /* No window that a test starts may read or write the user's last session. */
        setenv("XDG_STATE_HOME", test_format("%s/state", folder), 1);
    }
    const char *path = test_format("%s/%s", folder, name);
    Error error;
    assert_ok(
        output_make_folder(test_format("%.*s", (int)(strrchr(path, '/') - path), path), &error),
        error);
    return path;
}

const char *test_write_bytes(const char *name, const void *bytes, size_t size) {
    const char *path = test_path(name);
    FILE *file = fopen(path, "wb");
    require(file && (size == 0 || fwrite(bytes, size, 1, file) == 1) && fclose(file) == 0, path);
    return path;
}

const char *test_write(const char *name, const char *text) {
    return test_write_bytes(name, text, strlen(text));
}

const char *test_write_gzip(const char *name, const char *text) {
    const char *path = test_path(name);
    gzFile file = gzopen(path, "wb");
    require(file && gzputs(file, text) >= 0 && gzclose(file) == Z_OK, path);
    return path;
}

const char *test_read(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    require(file && fseek(file, 0, SEEK_END) == 0, test_format("cannot read %s", path));
    size_t length = (size_t)ftell(file);
    char *bytes = keep(length);
    rewind(file);
    require(fread(bytes, 1, length, file) == length, path);
    fclose(file);
    if (size)
        *size = length;
    return bytes;
}

const char *test_program(const char *name) {
    char self[PATH_MAX] = "";
    require(readlink("/proc/self/exe", self, sizeof self - 1) > 0, "cannot find the test program");
    /* The test is BUILD/tests/FOLDER/NAME. */
    for (int level = 0; level < 3; level++)
        *strrchr(self, '/') = '\0';
    return test_format("%s/%s", self, name);
}

Outcome test_run(const char *const *arguments) {
    const char *out = test_path(".run/out");
    const char *err = test_path(".run/err");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out, O_WRONLY | O_CREAT | O_TRUNC,
                                     0600);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err, O_WRONLY | O_CREAT | O_TRUNC,
                                     0600);
    pid_t child = 0;
    int failure =
        posix_spawnp(&child, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    require(failure == 0, test_format("cannot run %s", arguments[0]));
    int status = 0;
    require(waitpid(child, &status, 0) == child, "cannot wait for the program");
    Outcome outcome = {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                       test_read(out, NULL), test_read(err, NULL)};
    /* A sanitizer exits with 1, as bad input does, and must not pass for it. */
    require(!strstr(outcome.err, "Sanitizer") && !strstr(outcome.err, "runtime error:"),
            outcome.err);
    return outcome;
}

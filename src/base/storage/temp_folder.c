/* A signal handler could not remove the folder after SIGKILL or a crash. So that is left to a child
 * process, which waits for the end of a pipe that only this process has open. */
#define _GNU_SOURCE /* pipe2, environ */

#include "base/storage/temp_folder.h"

#include "base/memory.h"
#include "base/span.h"
#include "base/storage/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

struct TempFolder {
    char path[PATH_MAX];
    pid_t remover;
    int pipe; /* the end for writing */
};

/* In a process group of its own, the child does not get the terminal's Ctrl-C. Returns an errno. */
static int spawn_remover(TempFolder *folder, int input) {
    char shell[] = "/bin/sh", option[] = "-c";
    char script[] = "trap '' HUP INT QUIT TERM; read -r line; command -p rm -rf -- \"$0\"";
    char *const arguments[] = {shell, option, script, folder->path, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    int failure = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    if (!failure)
        failure = posix_spawn(&folder->remover, shell, &actions, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

static bool start_remover(TempFolder *folder) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    int failure = spawn_remover(folder, ends[0]);
    close(ends[0]);
    if (failure)
        close(ends[1]);
    folder->pipe = ends[1];
    errno = failure;
    return !failure;
}

TempFolder *temp_folder_new(Error *error) {
    TempFolder *folder = memory_new(1, sizeof *folder, error);
    if (!folder)
        return NULL;
    text_append(folder->path, sizeof folder->path, "%s/seecube-XXXXXX", scratch_folder());
    bool made = mkdtemp(folder->path) != NULL;
    if (made && start_remover(folder))
        return folder;
    error_set_system(error, scratch_folder(), "make a working folder (TMPDIR sets where)");
    if (made)
        rmdir(folder->path);
    free(folder);
    return NULL;
}

void temp_folder_free(TempFolder *folder) {
    if (!folder)
        return;
    close(folder->pipe);
    while (waitpid(folder->remover, NULL, 0) < 0 && errno == EINTR)
        continue;
    free(folder);
}

const char *temp_folder_path(const TempFolder *folder) {
    return folder->path;
}

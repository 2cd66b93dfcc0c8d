#include "export/film.h"

#include "base/memory.h"
#include "base/storage/output.h"
#include "base/storage/scratch.h"
#include "formats/filename.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

/* One palette for a whole GIF makes ffmpeg hold every frame, so longer films get one a frame. */
#define GIF_MOST_HELD_PIXELS 250e6

/* A GIF's delays are hundredths of a second, and viewers stretch any below two to ten. */
enum { GIF_MOST_FRAME_RATE = 50 };

struct Film {
    const char *path;
    Output *output;
    pid_t encoder; /* 0 when it is not running */
    int frames;    /* a socket, as a write to it can fail without SIGPIPE */
    int log;       /* a file that takes ffmpeg's messages */
};

bool film_is_named(const char *path) {
    return filename_ends_with(path, ".mp4") || filename_ends_with(path, ".gif");
}

typedef struct {
    char text[256];
} FilterGraph;

static FilterGraph gif_filters(const FilmRequest *request) {
    FilterGraph graph = {""};
    if (request->frame_rate > GIF_MOST_FRAME_RATE)
        text_append(graph.text, sizeof graph.text, "fps=%d:round=up,", GIF_MOST_FRAME_RATE);
    bool is_long =
        (double)request->width * request->height * request->frame_count > GIF_MOST_HELD_PIXELS;
    text_append(graph.text, sizeof graph.text,
                "split[a][b];[a]palettegen%s[p];[b][p]paletteuse=%sdither=none",
                is_long ? "=stats_mode=single" : "", is_long ? "new=1:" : "");
    return graph;
}

/* H.264 needs even sides, so the last row and column are repeated. Players guess the colour matrix
 * from the size unless it is stated. */
static FilterGraph mp4_filters(const FilmRequest *request) {
    FilterGraph graph = {""};
    int right = request->width % 2, bottom = request->height % 2;
    text_append(graph.text, sizeof graph.text,
                "format=gbrp,pad=iw+%d:ih+%d,fillborders=right=%d:bottom=%d:mode=smear,"
                "scale=out_color_matrix=bt709:out_range=tv,format=yuv420p",
                right, bottom, right, bottom);
    return graph;
}

/* ffmpeg writes to its standard output, which is our file, so it never sees the user's path. */
static int spawn_encoder(Film *film, const FilmRequest *request, int input) {
    char size[32];
    snprintf(size, sizeof size, "%dx%d", request->width, request->height);
    ShortText rate = number_exact(request->frame_rate);
    const char *layout = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? "bgr0" : "0rgb";
    bool gif = filename_ends_with(request->path, ".gif");
    FilterGraph filters = gif ? gif_filters(request) : mp4_filters(request);
    /* clang-format off */
    const char *arguments[] = {
        "ffmpeg", "-v", "error", "-y",
        "-f", "rawvideo", "-pix_fmt", layout, "-s", size, "-r", rate.text, "-i", "pipe:0",
        "-vf", filters.text,
        "-colorspace", gif ? "rgb" : "bt709",
        "-color_primaries", "bt709",
        "-color_trc", "iec61966-2-1",
        "-color_range", gif ? "pc" : "tv",
        "-f", gif ? "gif" : "mp4", "/dev/stdout",
        NULL,
    };
    /* clang-format on */
    posix_spawn_file_actions_t actions;
    int failure = posix_spawn_file_actions_init(&actions);
    if (failure != 0)
        return failure;
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output_descriptor(film->output), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, film->log, STDERR_FILENO);
    failure =
        posix_spawnp(&film->encoder, "ffmpeg", &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

static bool start(Film *film, const FilmRequest *request, Error *error) {
    film->output = output_open(request->path, error);
    film->log = film->output ? scratch_open_file(error) : -1;
    if (film->log < 0)
        return false;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return FAIL_SYSTEM(error, request->path, "open a pipe to ffmpeg");
    film->frames = ends[0];
    int failure = spawn_encoder(film, request, ends[1]);
    close(ends[1]);
    if (failure == 0)
        return true;
    film->encoder = 0;
    errno = failure;
    if (failure != ENOENT)
        return FAIL_SYSTEM(error, request->path, "run ffmpeg");
    return FAIL_AT(error, request->path, 0,
                   "films need ffmpeg, which is not installed; install it, or write PNG frames "
                   "with a name such as frame%%04d.png");
}

Film *film_open(const FilmRequest *request, Error *error) {
    Film *film = memory_new(1, sizeof *film, error);
    if (!film)
        return NULL;
    *film = (Film){.path = request->path, .frames = -1, .log = -1};
    if (start(film, request, error))
        return film;
    film_discard(film);
    return NULL;
}

/* Ends the input and waits. Returns whether ffmpeg succeeded. */
static bool stop_encoder(Film *film) {
    if (film->frames >= 0)
        close(film->frames);
    film->frames = -1;
    int status = -1;
    while (film->encoder > 0 && waitpid(film->encoder, &status, 0) < 0 && errno == EINTR)
        continue;
    film->encoder = 0;
    return status == 0;
}

static bool report_failure(const Film *film, Error *error) {
    char message[400];
    ssize_t length = pread(film->log, message, sizeof message - 1, 0);
    message[length > 0 ? length : 0] = '\0';
    message[strcspn(message, "\n")] = '\0';
    return FAIL_AT(error, film->path, 0, "ffmpeg failed%s%s", message[0] ? ": " : "", message);
}

static bool send_all(int socket, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t sent = send(socket, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        done += sent > 0 ? (size_t)sent : 0;
    }
    return true;
}

bool film_add(Film *film, const Canvas *frame, Error *error) {
    for (size_t y = 0; y < (size_t)frame->height; y++) {
        if (!send_all(film->frames, frame->pixels + y * frame->stride,
                      (size_t)frame->width * sizeof(Rgb))) {
            stop_encoder(film);
            return report_failure(film, error);
        }
    }
    return true;
}

bool film_commit(Film *film, Error *error) {
    bool ok = stop_encoder(film) || report_failure(film, error);
    if (ok) {
        ok = output_commit(film->output, error);
        film->output = NULL;
    }
    film_discard(film);
    return ok;
}

void film_discard(Film *film) {
    if (!film)
        return;
    if (film->encoder > 0)
        kill(film->encoder, SIGKILL);
    stop_encoder(film);
    if (film->log >= 0)
        close(film->log);
    output_discard(film->output);
    free(film);
}

#include "ui/desktop.h"

#include "support/pictures.h"

#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 60, POLL_NANOS = 5000000, MOST_WORDS = 48, REST_POLLS = 66 };

static struct {
    pid_t server, program;
    Display *display;
    Window window; /* the one with the state */
    char state[8192];
    int launches;
    bool remembers; /* programs share one state folder */
} desktop;

static void give_up(const char *what) {
    const char *said = desktop.program ? test_read(test_path("stderr.txt"), NULL) : "";
    support_fail(test_format("%s\nstate:\n%s\nstandard error:\n%s", what, desktop.state, said),
                 __FILE__, __LINE__);
}

/* for (time_t since = time(NULL); !condition; wait_for(what, since)) */
static void wait_for(const char *what, time_t since) {
    siginfo_t ended = {0};
    if (desktop.program)
        waitid(P_PID, (id_t)desktop.program, &ended, WEXITED | WNOHANG | WNOWAIT);
    if (ended.si_pid != 0)
        give_up(test_format("the program ended before %s", what));
    if (time(NULL) - since > PATIENCE_SECONDS)
        give_up(test_format("waited in vain for %s", what));
    nanosleep(&(struct timespec){0, POLL_NANOS}, NULL);
}

void desktop_wait(const char *what, time_t since) {
    wait_for(what, since);
}

void desktop_check(const char *failure) {
    wait_for("it was asked to", time(NULL));
    if (failure)
        give_up(failure);
}

static const char *const *joined(const char **words, const char *const *head,
                                 const char *const *tail) {
    size_t count = 0;
    for (; *head; head++)
        words[count++] = *head;
    for (; tail && *tail && count + 1 < MOST_WORDS; tail++)
        words[count++] = *tail;
    words[count] = NULL;
    return words;
}

/* The child does not outlive the test, however that ends. */
static pid_t spawn(const char *const *head, const char *const *tail, const char *log) {
    int output = open(log, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    assert_true(output >= 0);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        const char *words[MOST_WORDS];
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        dup2(output, STDOUT_FILENO);
        dup2(output, STDERR_FILENO);
        execvp(head[0], (char *const *)joined(words, head, tail));
        _exit(127);
    }
    close(output);
    return child;
}

static void end_process(pid_t *process) {
    if (*process > 0) {
        kill(*process, SIGTERM);
        waitpid(*process, NULL, 0);
    }
    *process = 0;
}

int desktop_reap(void **state) {
    (void)state;
    end_process(&desktop.program);
    desktop.remembers = false;
    return 0;
}

int desktop_teardown(void **state) {
    desktop_reap(state);
    if (desktop.display)
        XCloseDisplay(desktop.display);
    desktop.display = NULL;
    end_process(&desktop.server);
    return 0;
}

/* A window may vanish while we look at it. */
static int ignore_error(Display *display, XErrorEvent *event) {
    (void)display, (void)event;
    return 0;
}

void desktop_forgive_toolkit(void) {
    char path[PATH_MAX];
    assert_non_null(realpath("tests/ui/leaks.supp", path));
    setenv("LSAN_OPTIONS",
           test_format("suppressions='%s':print_suppressions=0:malloc_context_size=2", path), 1);
}

void desktop_start(const char *screen, const char *const *options) {
    desktop_forgive_toolkit();
    desktop_teardown(NULL);
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    desktop.server = spawn(WORDS("Xvfb", "-displayfd", test_format("%d", ends[1]), "-nolisten",
                                 "tcp", "-noreset", "-screen", "0", screen),
                           options, test_path("xvfb.txt"));
    close(ends[1]);
    char name[32] = ":";
    size_t length = 1;
    while (length + 1 < sizeof name && read(ends[0], &name[length], 1) == 1 && name[length] != '\n')
        length++;
    name[length] = '\0';
    close(ends[0]);
    if (length == 1)
        give_up(test_format("Xvfb did not start: %s", test_read(test_path("xvfb.txt"), NULL)));
    setenv("DISPLAY", name, 1);
    desktop.display = XOpenDisplay(name);
    assert_non_null(desktop.display);
    XSetErrorHandler(ignore_error);
}

int desktop_setup(void **state) {
    (void)state;
    desktop_start("1280x800x24", NULL);
    return 0;
}

int desktop_setup_laptop(void **state) {
    (void)state;
    desktop_start("1366x768x24", NULL);
    return 0;
}

static bool read_state(Window window) {
    Atom type, name = XInternAtom(desktop.display, "_SEECUBE_STATE", False);
    int format;
    unsigned long length, left;
    unsigned char *text = NULL;
    XGetWindowProperty(desktop.display, window, name, 0, sizeof desktop.state / 4, False,
                       AnyPropertyType, &type, &format, &length, &left, &text);
    if (!text)
        return false;
    snprintf(desktop.state, sizeof desktop.state, "\n%s", (const char *)text);
    XFree(text);
    return true;
}

/* The first viewable window below `parent` with this name or, for NULL, with the state. */
static Window find_window(Window parent, const char *name) {
    Window root, above, *children = NULL, found = None;
    unsigned count = 0;
    if (!XQueryTree(desktop.display, parent, &root, &above, &children, &count))
        return None;
    for (unsigned i = 0; i < count && !found; i++) {
        XWindowAttributes facts;
        if (!XGetWindowAttributes(desktop.display, children[i], &facts) ||
            facts.map_state != IsViewable)
            continue;
        char *title = NULL;
        XFetchName(desktop.display, children[i], &title);
        bool wanted = name ? title && strcmp(title, name) == 0 : read_state(children[i]);
        XFree(title);
        found = wanted ? children[i] : find_window(children[i], name);
    }
    XFree(children);
    return found;
}

static Window await_window(Window parent, const char *name) {
    Window found;
    for (time_t since = time(NULL); !(found = find_window(parent, name));)
        wait_for(name ? name : "the window", since);
    return found;
}

const char *desktop_state(const char *key) {
    read_state(desktop.window);
    const char *line = strstr(desktop.state, test_format("\n%s=", key));
    const char *value = line ? strchr(line, '=') + 1 : "";
    return test_format("%.*s", (int)strcspn(value, "\n"), value);
}

int64_t desktop_number(const char *key) {
    return strtoll(desktop_state(key), NULL, 10);
}

void desktop_await(const char *key, const char *value) {
    const char *what = test_format("%s=%s", key, value);
    for (time_t since = time(NULL); strcmp(desktop_state(key), value) != 0;)
        wait_for(what, since);
}

void desktop_await_part(const char *key, const char *part) {
    const char *what = test_format("'%s' in %s", part, key);
    for (time_t since = time(NULL); !strstr(desktop_state(key), part);)
        wait_for(what, since);
}

void desktop_await_done(void) {
    desktop_await("dialog", "");
    desktop_await("job", "");
}

int64_t desktop_await_number(const char *key, int64_t least, int64_t most) {
    const char *what = test_format("%s from %" PRId64 " to %" PRId64, key, least, most);
    for (time_t since = time(NULL);; wait_for(what, since)) {
        int64_t value = desktop_number(key);
        if (value >= least && value <= most)
            return value;
    }
}

void desktop_do(const char *const *arguments) {
    const char *words[MOST_WORDS];
    Outcome outcome = test_run(joined(words, WORDS("xdotool"), arguments));
    if (outcome.status != 0)
        give_up(test_format("xdotool failed: %s", outcome.err));
}

/* X tells its time only in events, so this causes one. */
static Time server_time(void) {
    Display *display = desktop.display;
    Window window = XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 1, 1, 0, 0, 0);
    XEvent event;
    XSelectInput(display, window, PropertyChangeMask);
    XStoreName(display, window, "clock");
    XWindowEvent(display, window, PropertyChangeMask, &event);
    XDestroyWindow(display, window);
    return event.xproperty.time;
}

/* Motif's menus drop a key that has the same timestamp as the one before it. */
void desktop_press(const char *const *keys) {
    for (; *keys; keys++) {
        for (Time before = server_time(); server_time() == before;)
            continue;
        desktop_do(WORDS("key", "--delay", "0", *keys));
    }
}

static const char *new_state_folder(void) {
    const char *folder = test_path(test_format("state-%d", ++desktop.launches));
    setenv("XDG_STATE_HOME", folder, 1);
    return folder;
}

const char *desktop_remember(void) {
    desktop.remembers = true;
    return test_format("%s/seecube", new_state_folder());
}

void desktop_launch(const char *const *arguments) {
    desktop_launch_program(test_program("seecube"), arguments);
}

void desktop_launch_program(const char *path, const char *const *arguments) {
    setenv("HOME", test_path("home"), 1); /* away from the user's X resources */
    if (!desktop.remembers)
        new_state_folder();
    desktop.state[0] = '\0';
    /* The pointer rests on the menu bar, where it gives the window the keys and shows no tip. */
    XSetInputFocus(desktop.display, PointerRoot, RevertToPointerRoot, CurrentTime);
    XWarpPointer(desktop.display, None, DefaultRootWindow(desktop.display), 0, 0, 0, 0, 1000, 8);
    XSync(desktop.display, False);
    desktop.program = spawn(WORDS(path), arguments, test_path("stderr.txt"));
    desktop.window = await_window(DefaultRootWindow(desktop.display), NULL);
    desktop_await_number("frames", 1, INT64_MAX);
}

void desktop_kill(void) {
    end_process(&desktop.program);
}

void desktop_quit(void) {
    desktop_await("dialog", "");
    desktop_quit_with("ctrl+q");
}

void desktop_quit_with(const char *key) {
    PRESS(key);
    int status = 0;
    pid_t program = desktop.program;
    for (time_t since = time(NULL); waitpid(program, &status, WNOHANG) == 0;) {
        if (time(NULL) - since > PATIENCE_SECONDS)
            give_up("the program did not quit");
        nanosleep(&(struct timespec){0, POLL_NANOS}, NULL);
    }
    desktop.program = 0;
    assert_string_equal(test_read(test_path("stderr.txt"), NULL), "");
    assert_int_equal(status, 0);
}

void desktop_open_dialog(const char *key, const char *title) {
    desktop_await("dialog", "");
    PRESS(key);
    desktop_await("dialog", title);
}

void desktop_open_menu(const char *letter) {
    desktop_await("menus", "0");
    desktop_do(WORDS("keydown", "--delay", "0", "alt", "key", "--delay", "0", letter, "keyup",
                     "--delay", "0", "alt"));
    desktop_await("menus", "1");
}

void desktop_menu_key(const char *key) {
    int64_t before = desktop_number("menus");
    PRESS(key);
    for (time_t since = time(NULL); desktop_number("menus") == before;)
        wait_for("a menu to open or close", since);
}

void desktop_choose(int steps) {
    desktop_menu_key("space");
    while (steps-- > 0)
        PRESS("Down");
    desktop_menu_key("space");
}

void desktop_enter(const char *text) {
    desktop_do(WORDS("type", "--delay", "0", "--", text));
    PRESS("Return");
}

bool desktop_find_box(const char *within, const char *name, Box *box) {
    Window root = DefaultRootWindow(desktop.display), child;
    Window parent = within ? find_window(root, within) : root;
    Window window = parent ? find_window(parent, name) : None;
    XWindowAttributes facts;
    if (!window || !XGetWindowAttributes(desktop.display, window, &facts))
        return false;
    *box = (Box){.width = facts.width, .height = facts.height};
    return XTranslateCoordinates(desktop.display, window, root, 0, 0, &box->x, &box->y, &child);
}

Box desktop_box(const char *within, const char *name) {
    Box box;
    for (time_t since = time(NULL); !desktop_find_box(within, name, &box);)
        wait_for(name, since);
    return box;
}

void desktop_point(Box box, double across, double down) {
    desktop_do(WORDS("mousemove", test_format("%d", box.x + (int)(across * box.width)),
                     test_format("%d", box.y + (int)(down * box.height))));
}

void desktop_drag(int x, int y, int across, int down) {
    desktop_point((Box){x, y}, 0, 0);
    desktop_do(WORDS("mousedown", "1", "mousemove_relative", "--", test_format("%d", across),
                     test_format("%d", down), "mouseup", "1"));
}

void desktop_close_window(const char *title) {
    Display *display = desktop.display;
    XEvent event = {.xclient = {.type = ClientMessage,
                                .window = await_window(DefaultRootWindow(display), title),
                                .message_type = XInternAtom(display, "WM_PROTOCOLS", False),
                                .format = 32}};
    event.xclient.data.l[0] = (long)XInternAtom(display, "WM_DELETE_WINDOW", False);
    XSendEvent(display, event.xclient.window, False, NoEventMask, &event);
    XSync(display, False);
}

static Rgb level(unsigned long pixel, unsigned long mask) {
    return (Rgb)(((pixel & mask) * 255 + mask / 2) / mask);
}

Canvas desktop_snapshot(Box box) {
    XImage *image = XGetImage(desktop.display, DefaultRootWindow(desktop.display), box.x, box.y,
                              (unsigned)box.width, (unsigned)box.height, AllPlanes, ZPixmap);
    if (!image)
        support_fail("the box is not all on the screen", __FILE__, __LINE__);
    Canvas canvas;
    Error error;
    assert_ok(canvas_create(&canvas, box.width, box.height, &error), error);
    for (int y = 0; y < box.height; y++) {
        for (int x = 0; x < box.width; x++) {
            unsigned long pixel = XGetPixel(image, x, y);
            canvas.pixels[(size_t)y * canvas.stride + (size_t)x] =
                level(pixel, image->red_mask) << 16 | level(pixel, image->green_mask) << 8 |
                level(pixel, image->blue_mask);
        }
    }
    XDestroyImage(image);
    return canvas;
}

static bool shows(Box box, const Canvas *expected, int tolerance) {
    Canvas seen = desktop_snapshot(box);
    bool alike = true;
    for (size_t y = 0; alike && y < (size_t)box.height; y++) {
        for (size_t x = 0; x < (size_t)box.width; x++) {
            Rgb a = seen.pixels[y * seen.stride + x],
                b = expected->pixels[y * expected->stride + x];
            for (int shift = 0; a != b && shift < 24; shift += 8)
                alike &= abs((int)(a >> shift & 0xff) - (int)(b >> shift & 0xff)) <= tolerance;
        }
    }
    canvas_destroy(&seen);
    return alike;
}

void desktop_await_picture(Box box, const char *path, int tolerance) {
    Canvas expected = test_read_png(path);
    assert_int_equal(expected.width, box.width);
    assert_int_equal(expected.height, box.height);
    for (time_t since = time(NULL); !shows(box, &expected, tolerance);)
        wait_for("the expected picture", since);
    canvas_destroy(&expected);
}

void desktop_await_render(Box box, int tolerance, const char *const *arguments) {
    const char *words[MOST_WORDS], *path = test_path("expected.png");
    Outcome outcome = test_run(joined(words,
                                      WORDS(test_program("seecube"), "render", "-o", path, "--size",
                                            test_format("%dx%d", box.width, box.height)),
                                      arguments));
    if (outcome.status != 0)
        give_up(test_format("render failed: %s", outcome.err));
    desktop_await_picture(box, path, tolerance);
}

/* How often the program has gone to sleep, or -1 if it is not asleep now. */
static int64_t count_sleeps(const char *path) {
    static const char key[] = "\nvoluntary_ctxt_switches:";
    char text[8192];
    FILE *file = fopen(path, "r");
    if (!file)
        support_fail("the program is gone", __FILE__, __LINE__);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    const char *line = strstr(text, key);
    return line && strstr(text, "State:\tS") ? strtoll(line + strlen(key), NULL, 10) : -1;
}

void desktop_await_rest(void) {
    const char *path = test_format("/proc/%d/status", (int)desktop.program);
    int64_t before = -1;
    int still = 0;
    for (time_t since = time(NULL); still < REST_POLLS; wait_for("the program to rest", since)) {
        int64_t now = count_sleeps(path);
        still = now >= 0 && now == before ? still + 1 : 0;
        before = now;
    }
}

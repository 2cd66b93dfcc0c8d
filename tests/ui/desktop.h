/* Drives the real window on an X server of the test's own. Nothing here sleeps for a fixed time:
 * each call waits for a condition, mostly on the state that the window publishes, and fails the
 * test if that does not come. There is one desktop and one running program at a time. */
#ifndef SEECUBE_TESTS_UI_DESKTOP_H
#define SEECUBE_TESTS_UI_DESKTOP_H

#include "support/support.h"

#include "draw/canvas.h"

#include <time.h>

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* For the programs that this test starts from here on. desktop_start calls it. */
void desktop_forgive_toolkit(void);

/* Starts Xvfb, with no window manager, in place of any before, and sets DISPLAY to it. `screen` is
 * as "1280x800x24"; `options` ends with NULL and may be NULL. */
void desktop_start(const char *screen, const char *const *options);

/* For cmocka: the set-up and tear-down of a group with a plain desktop, and the tear-down of a
 * test, which ends a program that a failure left running. */
int desktop_setup(void **state);
int desktop_setup_laptop(void **state); /* 1366 x 768 */
int desktop_teardown(void **state);
int desktop_reap(void **state);

#define DESKTOP_TEST(test) cmocka_unit_test_teardown(test, desktop_reap)

/* Starts seecube, and waits until it has painted a trace. */
void desktop_launch(const char *const *arguments);
void desktop_launch_program(const char *path, const char *const *arguments);

/* Each launch has an empty state folder. After this call, the launches of the test share a new one,
 * whose path it returns. */
const char *desktop_remember(void);

/* Quits by the keyboard, and checks that it ended well and wrote nothing to standard error. */
void desktop_quit(void);
void desktop_quit_with(const char *key);

/* Ends the program by a signal, as a logout would. */
void desktop_kill(void);

/* Fails the test, with the state and what the program has said, if it has ended or `failure` is
 * not NULL. */
void desktop_check(const char *failure);

/* Waits until `condition` holds, as the calls below do. */
#define DESKTOP_UNTIL(condition)                                                                   \
    for (time_t since = time(NULL); !(condition); desktop_wait(#condition, since))
void desktop_wait(const char *what, time_t since);

/* One value of the published state; "" if it is not there. */
const char *desktop_state(const char *key);
int64_t desktop_number(const char *key);

void desktop_await(const char *key, const char *value);
void desktop_await_part(const char *key, const char *part);

/* Waits until the open dialog has closed and any job that it started has ended. Tests do not wait
 * for a notice instead, since a notice expires. */
void desktop_await_done(void);

/* Waits until a number of the state is from `least` to `most`, and returns it. */
int64_t desktop_await_number(const char *key, int64_t least, int64_t most);

/* Runs xdotool. */
void desktop_do(const char *const *arguments);

/* Presses keys in turn. xdotool's own pauses are turned off, since they could hide a race. */
void desktop_press(const char *const *keys);

#define PRESS(...) desktop_press(WORDS(__VA_ARGS__))
#define CLICK() desktop_do(WORDS("click", "--delay", "0", "1"))

/* Presses a key, and waits for the dialog with this title. */
void desktop_open_dialog(const char *key, const char *title);

/* These press Alt with a menu's mnemonic, or any key that opens or closes a menu, and wait until
 * the keyboard has moved: a key sent sooner would go to where it was before. */
void desktop_open_menu(const char *letter);
void desktop_menu_key(const char *key);

/* Opens the drop-down list that has the keyboard, and takes the entry `steps` below the present. */
void desktop_choose(int steps);

/* Types text, then Return. */
void desktop_enter(const char *text);

/* An X window by its name: a title, or a surface such as "picture" or "strip". It is sought inside
 * the window named `within`, or everywhere if that is NULL. The box is on the screen. */
Box desktop_box(const char *within, const char *name);

/* The same, without waiting: false if there is no such window now. */
bool desktop_find_box(const char *within, const char *name, Box *box);

/* Moves the pointer to a place given as shares of a box. */
void desktop_point(Box box, double across, double down);

/* Drags with the left button from a place on the screen, by so many pixels. */
void desktop_drag(int x, int y, int across, int down);

/* Asks a window to close, as a window manager would. */
void desktop_close_window(const char *title);

/* What the screen shows in a box. The caller destroys the canvas. */
Canvas desktop_snapshot(Box box);

/* Waits until the screen shows the PNG file at `box`, within `tolerance` in each of R, G and B. */
void desktop_await_picture(Box box, const char *path, int tolerance);

/* The same, for what `seecube render` makes at the size of the box from these arguments. */
void desktop_await_render(Box box, int tolerance, const char *const *arguments);

/* Checks that the program is idle: it waits until many polls in a row find that it has not woken. A
 * slow machine only makes this take longer. */
void desktop_await_rest(void);

#endif

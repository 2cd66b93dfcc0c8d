/* The manual is true: its commands run, its links lead somewhere, and it names everything.
 *
 * Each line of a ```sh block is run, in a folder of the page's own that sees the project's files.
 * In a ```console block the lines that start with "$ " are run, and each of the others, but "...",
 * must be in the output. A ```text block is a pattern for the reader's own files. */
#include "support/support.h"

#include "settings/settings.h"
#include "ui/desktop.h"
#include "views/table.h"

#include <ctype.h>
#include <glob.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>
#include <wordexp.h>

static glob_t pages;
static char root[PATH_MAX];

/* The manual's MPI jobs stay on this machine, and fit on any number of cores. */
static const char local_mpirun[] =
    "#!/bin/sh\nexec mpirun.openmpi --allow-run-as-root --oversubscribe --mca btl self,vader "
    "--mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1 \"$@\"\n";

static int set_up_group(void **state) {
    glob("README.md", 0, NULL, &pages);
    glob("CHANGELOG.md", GLOB_APPEND, NULL, &pages);
    glob("doc/*.md", GLOB_APPEND, NULL, &pages);
    glob("traces/README.md", GLOB_APPEND, NULL, &pages);
    glob("traces/*/README.md", GLOB_APPEND, NULL, &pages);
    RUN("chmod", "+x", test_write("bin/mpirun", local_mpirun));
    setenv("PATH", test_format("%s:%s:%s", test_path("bin"), test_program(""), getenv("PATH")), 1);
    return getcwd(root, sizeof root) && pages.gl_pathc > 10 ? desktop_setup(state) : -1;
}

static int tear_down_group(void **state) {
    globfree(&pages);
    return desktop_teardown(state);
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static const char *command_names(void) {
    static const char *names;
    if (!names)
        names = RUN("sh", "-c",
                    "echo; seecube --help | sed -n '/^Commands:/,/^$/s/^  \\([a-z]*\\) .*/\\1/p'")
                    .out;
    return names;
}

static bool opens_the_window(const char *line) {
    if (strcmp(line, "seecube") != 0 && !starts_with(line, "seecube "))
        return false;
    const char *word = line + strlen("seecube");
    word += strspn(word, " ");
    return !starts_with(word, "--help") &&
           !strstr(command_names(), test_format("\n%.*s\n", (int)strcspn(word, " "), word));
}

static void open_the_window(const char *line) {
    const char *comment = strstr(line, " #");
    wordexp_t words;
    assert_int_equal(wordexp(test_format("%.*s", comment ? (int)(comment - line) : INT_MAX, line),
                             &words, WRDE_NOCMD),
                     0);
    desktop_launch((const char *const *)words.we_wordv + 1);
    wordfree(&words);
    desktop_quit();
}

/* Returns the output, or NULL if the line needs an optional program that is absent. */
static const char *run_line(const char *page, const char *line) {
    const char *needs[][2] = {{".mp4", "ffmpeg"},
                              {".gif", "ffmpeg"},
                              {"mpi", "mpirun.openmpi"},
                              {"simulate.sh", "smpirun"}};
    for (size_t i = 0; i < COUNT_OF(needs); i++)
        if (strstr(line, needs[i][0]) && RUN("which", needs[i][1]).status != 0)
            return NULL;
    if (opens_the_window(line)) {
        open_the_window(line);
        return "";
    }
    Outcome outcome = RUN("bash", "-o", "pipefail", "-c", line);
    if (outcome.status != 0)
        fail_msg("%s: `%s` ended with %d: %s", page, line, outcome.status, outcome.err);
    return outcome.out;
}

/* Takes a line off the text, with those that a backslash joins to it. */
static const char *next_line(const char **text) {
    const char *line = "";
    for (bool joined = true; joined;) {
        size_t length = strcspn(*text, "\n");
        joined = length > 0 && (*text)[length - 1] == '\\';
        line = test_format("%s%.*s", line, (int)length - joined, *text);
        *text += length + ((*text)[length] == '\n');
    }
    return line;
}

static size_t run_page(const char *page, const char *text) {
    size_t commands = 0;
    const char *fence = NULL;
    const char *output = "";
    while (*text && output) {
        const char *line = next_line(&text);
        bool console = fence && strcmp(fence, "console") == 0;
        if (starts_with(line, "```")) {
            fence = fence ? NULL : line + 3;
        } else if (console ? starts_with(line, "$ ") : fence && strcmp(fence, "sh") == 0) {
            output = run_line(page, line + (console ? 2 : 0));
            commands++;
        } else if (console && strcmp(line, "...") != 0) {
            assert_contains(output, line);
        } else if (!fence && starts_with(line, "    seecube")) {
            fail_msg("%s: put `%s` in a fenced block", page, line);
        }
    }
    return commands;
}

static void the_commands_shown_run(void **state) {
    (void)state;
    size_t commands = 0;
    for (size_t i = 0; i < pages.gl_pathc; i++) {
        const char *text = test_read(test_format("%s/%s", root, pages.gl_pathv[i]), NULL);
        assert_int_equal(chdir(test_path(test_format("page-%zu/", i))), 0);
        const char *folders[] = {"traces", "tools", "include", "colormaps", "doc"};
        for (size_t f = 0; f < COUNT_OF(folders); f++)
            assert_int_equal(symlink(test_format("%s/%s", root, folders[f]), folders[f]), 0);
        commands += run_page(pages.gl_pathv[i], text);
    }
    assert_int_equal(chdir(root), 0);
    assert_true(commands > 30);
}

/* A heading's anchor is its text in lower case, with hyphens for blanks and no punctuation. */
static bool has_heading(const char *page, const char *anchor) {
    for (const char *text = test_read(page, NULL); *text;) {
        const char *line = next_line(&text);
        if (*line != '#')
            continue;
        const char *made = "";
        for (line += strspn(line, "# "); *line; line++) {
            int letter = *line == ' ' ? '-' : tolower((unsigned char)*line);
            if (isalnum(letter) || letter == '-' || letter == '_')
                made = test_format("%s%c", made, letter);
        }
        if (strcmp(made, anchor) == 0)
            return true;
    }
    return false;
}

/* `link` points just after the opening bracket of "(file#anchor)". Either part may be absent. */
static void check_link(const char *page, const char *link) {
    int folder = strrchr(page, '/') ? (int)(strrchr(page, '/') - page) + 1 : 0;
    int length = (int)strcspn(link, "#)");
    const char *target = length ? test_format("%.*s%.*s", folder, page, length, link) : page;
    if (access(target, F_OK) != 0)
        fail_msg("%s: there is no %s", page, target);
    if (link[length] != '#')
        return;
    const char *rest = link + length + 1;
    const char *anchor = test_format("%.*s", (int)strcspn(rest, ")"), rest);
    if (!has_heading(target, anchor))
        fail_msg("%s: %s has no heading for #%s", page, target, anchor);
}

static void every_link_leads_somewhere_and_every_page_is_listed(void **state) {
    (void)state;
    const char *readme = test_read("README.md", NULL);
    for (size_t i = 0; i < pages.gl_pathc; i++) {
        const char *page = pages.gl_pathv[i];
        if (starts_with(page, "doc/"))
            assert_contains(readme, test_format("(%s)", page));
        for (const char *at = test_read(page, NULL); (at = strstr(at, "](")); at += 2)
            check_link(page, at + 2);
    }
}

static void assert_some_page_shows(const char *text) {
    for (size_t i = 0; i < pages.gl_pathc; i++)
        if (strstr(test_read(pages.gl_pathv[i], NULL), text))
            return;
    fail_msg("no page shows `%s`", text);
}

static void every_command_view_parameter_and_setting_is_documented(void **state) {
    (void)state;
    assert_contains(command_names(), "\nrender\n");
    for (const char *names = command_names() + 1; *names;)
        assert_some_page_shows(test_format("seecube %s", next_line(&names)));
    const char *views = test_read("doc/views.md", NULL);
    for (size_t i = 0; i < view_kind_count(); i++)
        assert_contains(views, test_format("### %s\n", view_kind_at(i)->name));
    for (ParameterId id = 0; id < PARAMETER_COUNT; id++)
        assert_contains(views, test_format("`%s`", parameter_get(id)->name));
    const char *scripts = test_read("doc/scripts.md", NULL);
    for (size_t i = 0; i < settings_key_count(); i++) {
        const char *key = settings_key_at(i)->name;
        if (!strstr(scripts, test_format("`--%s`", key)))
            assert_contains(scripts, test_format("`%s`", key));
    }
    for (size_t i = 0; i < scheme_builtin_count(); i++)
        assert_contains(test_read("doc/colors.md", NULL),
                        test_format("`%s`", scheme_builtin_name(i)));
}

/* The file is the page's only indented block. */
static void the_color_file_shown_loads(void **state) {
    (void)state;
    const char *text = RUN("sed", "-n", "s/^    //p", "doc/colors.md").out;
    assert_contains(text, "stop = ");
    run_line("doc/colors.md",
             test_format("seecube render traces/exchange-4 --colors '%s' -o '%s'",
                         test_write("shown.colors", text), test_path("shown.png")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_link_leads_somewhere_and_every_page_is_listed),
        cmocka_unit_test(every_command_view_parameter_and_setting_is_documented),
        cmocka_unit_test(the_color_file_shown_loads),
        DESKTOP_TEST(the_commands_shown_run),
    };
    return cmocka_run_group_tests(tests, set_up_group, tear_down_group);
}

/* The code has the shape that doc/architecture.md gives it. */
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_FILES_IN_A_FOLDER = 34 };

/* The lines that a shell command prints, followed by NULL. There must be some. */
static char **lines_of(const char *command) {
    Outcome run = RUN("sh", "-c", command);
    assert_int_equal(run.status, 0);
    char *text = (char *)run.out, *rest = NULL;
    char **lines = calloc(strlen(text) + 1, sizeof *lines);
    assert_non_null(lines);
    size_t count = 0;
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        lines[count++] = line;
    assert_true(count > 0);
    return lines;
}

/* The row of the manual's table of folders that holds a path such as "state/cursor.h". */
static const char *row_of(const char *manual, const char *path) {
    int length = (int)strcspn(path, "/");
    const char *parent = strncmp(path, "views/", strlen("views/")) == 0 ? "" : "src/";
    const char *row = strstr(manual, test_format("\n| `%s%.*s/`", parent, length, path));
    if (!row)
        fail_msg("doc/architecture.md does not list the folder of %.60s", path);
    return row;
}

static void folders_include_only_earlier_ones_and_only_the_window_knows_x(void **state) {
    (void)state;
    const char *manual = test_read("doc/architecture.md", NULL);
    char **paths = lines_of("find src views -name '*.[ch]'");
    for (char **path = paths; *path; path++) {
        const char *text = test_read(*path, NULL);
        const char *row = row_of(manual, **path == 's' ? *path + strlen("src/") : *path);
        for (const char *at = text; (at = strstr(at, "#include \""));) {
            at += strlen("#include \"");
            if (row_of(manual, at) > row)
                fail_msg("%s includes %.*s", *path, (int)strcspn(at, "\""), at);
        }
        if (row != row_of(manual, "ui/") && strstr(text, "#include <X"))
            fail_msg("%s includes an X header", *path);
    }
    free(paths);
}

/* A module is a .c file with its header. tsort fails, and names the modules, if there is a circle.
 */
static void no_modules_include_or_call_each_other_in_a_circle(void **state) {
    (void)state;
    const char *pairs = test_path("pairs");
    const char *script =
        "set -e; grep -r --include='*.[ch]' '^#include \"' src views |"
        "  sed 's,^src/,,; s,[.][ch]:#include \", ,; s,[.]h\".*,,' >\"$1\";"
        "objects=$(find src views -name '*.c' ! -name no_window.c | sed 's,c$,o,'); cd \"$0\";"
        "nm -A -g $objects | sed 's,^src/,,; s,[.]o:[0-9a-f]*, ,' |"
        "  awk '$2 == \"U\" { user[NR] = $1; used[NR] = $3; next } { home[$3] = $1 }"
        "       END { for (i in user) if (used[i] in home) print user[i], home[used[i]] }' "
        ">>\"$1\";"
        "tsort \"$1\"";
    Outcome run = RUN("sh", "-c", script, test_program("obj"), pairs);
    assert_string_equal(run.err, "");
    assert_contains(test_read(pairs, NULL), "\ncli/main base/error\n");
}

static void no_folder_is_crowded(void **state) {
    (void)state;
    char **counts = lines_of("find src views tools tests -name '*.[ch]' -printf '%h\\n' |"
                             "sort | uniq -c");
    for (char **count = counts; *count; count++)
        if (strtol(*count, NULL, 10) > MOST_FILES_IN_A_FOLDER)
            fail_msg("too many files: %s", *count);
    free(counts);
}

static void different_types_have_different_names(void **state) {
    (void)state;
    char **names = lines_of("grep -rhoE --include='*.[ch]' -e '^} [A-Z]\\w+;' -e '^struct \\w+ \\{'"
                            "  -e '^typedef .*} \\w+;' src views tools |"
                            "sed 's/^struct //; s/.*} //; s/[ ;].*//' | LC_ALL=C sort");
    for (char **name = names; name[1]; name++)
        if (strcmp(name[0], name[1]) == 0)
            fail_msg("two types are called %s", *name);
    free(names);
}

static void the_library_never_prints_or_exits(void **state) {
    (void)state;
    Outcome needed = RUN("nm", "--undefined-only", test_program("libseecube.a"));
    assert_contains(needed.out, " U mmap");
    const char *banned[] = {"printf", "puts", "perror", "stdout", "stderr", "exit", "abort"};
    for (size_t i = 0; i < COUNT_OF(banned); i++)
        if (strstr(needed.out, test_format(" U %s\n", banned[i])))
            fail_msg("the library uses %s", banned[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(folders_include_only_earlier_ones_and_only_the_window_knows_x),
        cmocka_unit_test(no_modules_include_or_call_each_other_in_a_circle),
        cmocka_unit_test(no_folder_is_crowded),
        cmocka_unit_test(different_types_have_different_names),
        cmocka_unit_test(the_library_never_prints_or_exits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

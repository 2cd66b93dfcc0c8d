/* The code has the shape that doc/architecture.md gives it. */
#include "support/support.h"

#include <glob.h>
#include <string.h>

static const char *const layers[] = {"base",   "network", "trace",    "formats", "merge",
                                     "flight", "state",   "analysis", "color",   "draw",
                                     "views",  "replay",  "report",   "ui",      "cli"};

/* The layer of a path such as "index/index.h". */
static size_t layer_of(const char *path) {
    size_t layer = 0;
    while (layer < COUNT_OF(layers) &&
           strncmp(path, test_format("%s/", layers[layer]), strlen(layers[layer]) + 1) != 0)
        layer++;
    if (layer == COUNT_OF(layers))
        fail_msg("%.60s is in no layer", path);
    return layer;
}

static void includes_point_one_way_and_only_the_window_knows_x(void **state) {
    (void)state;
    glob_t files;
    assert_int_equal(glob("src/*/*.[ch]", 0, NULL, &files), 0);
    assert_int_equal(glob("views/*.[ch]", GLOB_APPEND, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *path = files.gl_pathv[i];
        const char *text = test_read(path, NULL);
        size_t layer = layer_of(path[0] == 's' ? path + strlen("src/") : path);
        for (const char *at = text; (at = strstr(at, "\n#include \""));) {
            at += strlen("\n#include \"");
            if (layer_of(at) > layer)
                fail_msg("%s includes %.*s", path, (int)strcspn(at, "\""), at);
        }
        if (strcmp(layers[layer], "ui") != 0 && strstr(text, "#include <X"))
            fail_msg("%s includes an X header", path);
    }
    globfree(&files);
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
        cmocka_unit_test(includes_point_one_way_and_only_the_window_knows_x),
        cmocka_unit_test(the_library_never_prints_or_exits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

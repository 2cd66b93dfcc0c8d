/* The numbers are read back from the text of an SVG file. */
#include "support/support.h"

#include "views/table.h"

#include <string.h>

static const char *svg_of(const char *topology, const char *view, const char *selection) {
    const char *trace = test_write("one.csv", "time_us,node,event,peer\n0,5,send,58\n9,58,recv,5\n"
                                              "9,63,mark,\n");
    const char *path = test_path("route.svg");
    assert_int_equal(SEECUBE("render", trace, "--topology", topology, "--view", view, "--labels",
                             "none", "--select", selection, "-o", path)
                         .status,
                     0);
    return test_read(path, NULL);
}

static int count_texts(const char *svg, int number) {
    const char *text = test_format(">%d</text>", number);
    int count = 0;
    for (const char *at = svg; (at = strstr(at, text)); at++)
        count++;
    return count;
}

static void every_network_view_numbers_each_hop(void **state) {
    (void)state;
    static const struct {
        const char *topology, *views;
        int hops; /* from 5 to 58, counted by hand */
    } cases[] = {{"hypercube:6", "torus karnaugh cube circle butterfly cycles", 6},
                 {"fattree:4x4x4/1x2x2", "tree pods", 6},
                 {"dragonfly:3x3x8", "groups levels", 5}};
    size_t tested = 0, kinds = 0;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        for (Span rest = span_of(cases[i].views), name; span_next_field(&rest, ' ', &name);
             tested++) {
            const char *view = test_format("%.*s", SPAN_SHOWN(name));
            const char *plain = svg_of(cases[i].topology, view, "");
            const char *marked = svg_of(cases[i].topology, view, "message:5,58");
            for (int hop = 1; hop <= cases[i].hops; hop++)
                assert_true(count_texts(marked, hop) > count_texts(plain, hop));
            assert_int_equal(count_texts(marked, cases[i].hops + 1),
                             count_texts(plain, cases[i].hops + 1));
        }
    for (size_t i = 0; i < view_kind_count(); i++)
        kinds += view_kind_at(i)->network != NULL;
    assert_int_equal(tested, kinds);
    assert_contains(svg_of("hypercube:6", "cube", "pair:5,58"),
                    "6 hops: 5 → 4 → 6 → 2 → 10 → 26 → 58");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_network_view_numbers_each_hop)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

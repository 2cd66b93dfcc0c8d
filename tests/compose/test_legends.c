/* What the legends say, and the ranges that they show. */
#include "support/support.h"

#include "compose/composer.h"
#include "inspect/explain.h"
#include "state/parameter_words.h"
#include "support/traces.h"
#include "views/table.h"

#include <string.h>

enum { WIDTH = 800, HEIGHT = 600 };

static Scheme *scheme_of(const char *text) {
    Error error;
    Scheme *scheme = scheme_load(text ? test_write("own.colors", text) : NULL, &error);
    assert_ok(scheme, error);
    return scheme;
}

static void every_parameter_has_plain_words_of_its_own(void **state) {
    (void)state;
    static const char *const units[] = {"",          "(messages)", "(bytes)",
                                        "(seconds)", "(bytes/s)",  "(%)"};
    for (ParameterId id = 0; id < PARAMETER_COUNT; id++) {
        const ParameterWords *words = parameter_words(id);
        assert_true(words->label && words->title && words->detail && words->help);
        assert_null(strpbrk(test_format("%s%s", words->label, words->title), "._"));
        assert_contains(words->label, units[parameter_get(id)->type]);
        for (ParameterId other = 0; other < id; other++) {
            assert_string_not_equal(words->title, parameter_words(other)->title);
            if (parameter_get(id)->object == parameter_get(other)->object)
                assert_string_not_equal(words->label, parameter_words(other)->label);
        }
    }
}

/* Paints three messages on one channel, finds the first legend by pointing, and returns its help.
 * `*pointed` tells whether its ramp ends in a point, so that its middle reaches past its top. */
static const char *first_legend(const char *colors, bool *pointed) {
    Error error;
    Replay *replay = test_replay("time,node,event,peer\n0,0,send,1\n0,0,send,1\n0,0,send,1\n"
                                 "2,1,recv,0\n2,1,recv,0\n2,1,recv,0\n",
                                 NULL);
    Scheme *scheme = scheme_of(colors);
    ViewSpec view = view_spec_default(view_kind_find(span_of("torus"), &error));
    Frame frame = {.title = "", .views = &view, .view_count = 1, .scheme = scheme, .text_scale = 1};
    Composer *composer = composer_new(&error);
    Canvas canvas = {0};
    assert_ok(composer && (frame.sampler = sampler_new(replay->indexed->index, &error)) &&
                  sampler_seek(frame.sampler, NANOS_PER_SECOND, 1000, &error) &&
                  canvas_create(&canvas, WIDTH, HEIGHT, &error) &&
                  composer_paint(composer, &frame, &canvas, &error),
              error);
    const Palette *palette = NULL, *found = NULL;
    int first_end = 0, furthest_end = 0;
    for (int y = 0; y < HEIGHT; y++) {
        if (!composer_legend_at(composer, &frame, 40, y, &found))
            continue;
        palette = found;
        int end = 0;
        for (int x = 0; x < WIDTH; x++)
            end = canvas_row(&canvas, y)[x] == 0xff0000 ? x : end;
        first_end = first_end ? first_end : end;
        furthest_end = GREATER(furthest_end, end);
    }
    assert_true(palette && first_end > 0);
    *pointed = furthest_end > first_end + 3;
    Sheet sheet = {0};
    explain_legend(palette, &sheet);
    const char *help = "";
    for (size_t i = 0; i < sheet.count; i++)
        help = test_format("%s%s\n", help, sheet.rows[i].text);
    sheet_free(&sheet);
    canvas_destroy(&canvas);
    composer_free(composer);
    sampler_free(frame.sampler);
    scheme_free(scheme);
    replay_close(replay);
    return help;
}

static void a_legend_shows_when_values_pass_its_end(void **state) {
    (void)state;
    bool pointed;
    const char *help =
        first_legend("[count]\nscale = linear\nrange = 0 to 2\nstop = 0: red\n", &pointed);
    assert_true(pointed);
    assert_contains(help, "from 0 to 2, on a linear scale.\nValues reach 3.");
    assert_contains(help, "channel.load");
    help = first_legend("[count]\nscale = linear\nrange = 0 to 3\nstop = 0: red\n", &pointed);
    assert_false(pointed);
    assert_null(strstr(help, "Values reach"));
}

/* Where on the ramp the heaviest pair lies, if each of four nodes sends 1000 bytes to each other,
 * and node 0 sends `heaviest` to node 1. */
static double position_of_heaviest(const char *colors, int heaviest) {
    char table[1024] = "time,node,event,peer,bytes\n";
    for (int i = 0; i < 32; i++) {
        int from = i / 4 % 4, to = i % 4;
        if (from != to)
            text_append(table, sizeof table, i < 16 ? "0,%d,send,%d,%d\n" : "1,%d,recv,%d,%d\n",
                        i < 16 ? from : to, i < 16 ? to : from, i % 16 == 1 ? heaviest : 1000);
    }
    Error error;
    Replay *replay = test_replay(table, NULL);
    Scheme *scheme = scheme_of(colors);
    PaletteSet *set = palette_set_new(&error);
    assert_ok(set, error);
    palette_set_bind(set, scheme, (const Index *[]){replay->indexed->index, NULL}, 0);
    const Palette *palette = palette_set_get(set, PARAM_PAIR_TOTAL_BYTES, &error);
    assert_ok(palette, error);
    double position = palette_position(palette, heaviest);
    palette_set_free(set);
    scheme_free(scheme);
    replay_close(replay);
    return position;
}

static void a_uniform_matrix_is_calm_and_a_heavy_pair_is_hot(void **state) {
    (void)state;
    assert_float_equal(position_of_heaviest(NULL, 1000), 0.4, 1e-6);
    assert_true(position_of_heaviest(NULL, 1050) < 0.45);
    assert_float_equal(position_of_heaviest(NULL, 3000), 1, 1e-6);
    /* A file saved by the first release, with its keys, keeps its colours. */
    assert_float_equal(position_of_heaviest("base = none\n[bytes]\nspan = 8\nsevere = 0\n", 1000),
                       1, 1e-6);
    assert_float_equal(position_of_heaviest("[bytes]\ncalm-if-even = no\n", 1000), 1, 1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_parameter_has_plain_words_of_its_own),
        cmocka_unit_test(a_legend_shows_when_values_pass_its_end),
        cmocka_unit_test(a_uniform_matrix_is_calm_and_a_heavy_pair_is_hot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Editing a colour scheme, and the board that shows it, with no display. */
#include "support/support.h"

#include "color/palette.h"
#include "color_editor/board.h"
#include "support/traces.h"

#include <math.h>
#include <string.h>

static Error error;
static Replay *replay;

#define DO(change) assert_ok(change, error)
#define REFUSED(change, cause) (assert_false(change), assert_contains(error.text, cause))

/* Three messages with tags 7, 8 and 9, of 100, 400 and 400 bytes, each a second in flight. */
static int open_trace(void **state) {
    (void)state;
    const char *path = test_write("three.csv", "time,node,event,peer,tag,bytes\n"
                                               "0,0,send,1,7,100\n1,1,recv,0,7,100\n"
                                               "2,0,send,1,8,400\n3,1,recv,0,8,400\n"
                                               "4,0,send,1,9,400\n5,1,recv,0,9,400\n");
    Settings settings;
    DO(settings_init(&settings, &error));
    DO(replay = replay_open((InputPaths){&path, 1}, &settings, NULL, &error));
    settings_free(&settings);
    return 0;
}

static int close_trace(void **state) {
    (void)state;
    replay_close(replay);
    return 0;
}

/* On a ramp from red to blue over 0 to 1000 bytes. */
static int begin(void **state) {
    const char *path = test_write("start.colors", "base = none\n[bytes]\nrange = 0 to 1000\n"
                                                  "stop = 0%: red\nstop = 100%: blue\n");
    Scheme *scheme = scheme_load(path, &error);
    DO(scheme);
    ColorEdit *edit = *state = color_edit_new(scheme, &error);
    scheme_free(scheme);
    DO(edit);
    edit->index = replay->indexed->index;
    DO(color_edit_go(edit, SCOPE_OVERRIDE, PARAM_CHANNEL_BYTES, &error));
    return 0;
}

static int end(void **state) {
    color_edit_free(*state);
    return 0;
}

/* What a view would paint. */
static Rgb painted(const ColorEdit *edit, ParameterId parameter, double value) {
    Distribution distribution;
    DO(index_distribution(edit->index, parameter, &distribution, &error));
    Palette *palette = palette_new(color_edit_scheme(edit), parameter, &distribution, NULL, &error);
    DO(palette);
    Rgb color = palette_color(palette, value);
    palette_free(palette);
    return color;
}

static void a_drag_is_one_step_and_keeps_hold_of_its_stop(void **state) {
    ColorEdit *edit = *state;
    DO(color_edit_place_stop(edit, "500 B", &error));
    DO(color_edit_add_stop(edit, 0.8, &error));
    Rgb color = color_edit_selected(edit)->color;
    for (int percent = 79; percent >= 20; percent--)
        DO(color_edit_move_stop(edit, percent / 100.0, &error));
    color_edit_finish(edit);
    assert_int_equal(color_edit_selected(edit)->number, 0);
    assert_int_equal(painted(edit, PARAM_CHANNEL_BYTES, 100), color);
    DO(color_edit_undo(edit, &error));
    assert_int_equal(edit->map.ramp.count, 2);
    assert_true(edit->map.ramp.stops[0].position == 0.5);
    DO(color_edit_redo(edit, &error));
    assert_true(edit->map.ramp.stops[0].position == 0.2);

    /* One that ends where it began is none. */
    DO(color_edit_move_stop(edit, 0.3, &error));
    DO(color_edit_move_stop(edit, 0.2, &error));
    assert_int_equal(edit->history.count, 3);
}

static void undo_goes_back_to_where_the_change_was_made(void **state) {
    ColorEdit *edit = *state;
    DO(color_edit_set_color(edit, "gold", &error));
    DO(color_edit_go(edit, SCOPE_THEME, PARAM_NODE_BUSY, &error));
    color_edit_select(edit, 5);
    DO(color_edit_set_color(edit, "#123", &error));
    assert_int_equal(scheme_theme(color_edit_scheme(edit))->accent, 0x112233);
    DO(color_edit_undo(edit, &error));
    DO(color_edit_undo(edit, &error));
    assert_int_equal(edit->place.parameter, PARAM_CHANNEL_BYTES);
    assert_int_equal(edit->mixer.color, 0xff0000);
    assert_false(color_edit_is_unsaved(edit));
    DO(color_edit_set_stepped(edit, true, &error));
    assert_false(history_can_move(&edit->history, 1));
}

static void revert_reaches_further_than_the_history(void **state) {
    ColorEdit *edit = *state;
    DO(color_edit_set_color(edit, "gold", &error));
    DO(color_edit_mark_saved(edit, &error));
    for (Rgb color = 1; color <= HISTORY_MOST_STEPS + 5; color++)
        DO(color_edit_set_color(edit, rgb_text(color).text, &error));
    while (history_can_move(&edit->history, -1))
        DO(color_edit_undo(edit, &error));
    assert_int_equal(edit->mixer.color, 5);
    DO(color_edit_revert(edit, &error));
    assert_int_equal(edit->mixer.color, 0xffd700);
    assert_false(color_edit_is_unsaved(edit));
    DO(color_edit_undo(edit, &error));
    assert_true(color_edit_is_unsaved(edit));
}

static void an_override_changes_one_parameter_and_is_pointed_out(void **state) {
    ColorEdit *edit = *state;
    assert_int_equal(edit->place.scope, SCOPE_TYPE);
    DO(color_edit_set_stepped(edit, true, &error));
    DO(color_edit_set_override(edit, true, &error));
    DO(color_edit_set_color(edit, "white", &error));
    assert_int_equal(painted(edit, PARAM_CHANNEL_BYTES, 400), 0xffffff);
    assert_int_equal(painted(edit, PARAM_NODE_SENT_BYTES, 400), 0xff0000);
    assert_false(color_edit_remark(edit).warning);
    DO(color_edit_go(edit, SCOPE_TYPE, PARAM_CHANNEL_BYTES, &error));
    assert_int_equal(edit->mixer.color, 0xff0000);
    assert_true(color_edit_remark(edit).warning);
    assert_contains(color_edit_remark(edit).text, "hides this map’s stops.");
    DO(color_edit_set_override(edit, false, &error));
    assert_int_equal(painted(edit, PARAM_CHANNEL_BYTES, 400), 0xff0000);
}

static void ranges_and_the_colours_outside_them(void **state) {
    ColorEdit *edit = *state;
    DO(color_edit_set_fixed(edit, false, &error));
    assert_int_equal(painted(edit, PARAM_CHANNEL_BYTES, 400), 0x0000ff);
    DO(color_edit_set_logarithmic(edit, true, &error));
    DO(color_edit_set_fixed(edit, true, &error));
    assert_true(edit->map.range.fixed_low && edit->map.range.low == 100);
    DO(color_edit_set_high(edit, "0.25 KiB", &error));
    const struct {
        size_t swatch;
        double value;
    } outside[] = {{0, 0}, {1, 99}, {4, 257}};
    for (size_t i = 0; i < COUNT_OF(outside); i++) {
        color_edit_select(edit, outside[i].swatch);
        DO(color_edit_set_color(edit, rgb_text(0x10u << i).text, &error));
        assert_int_equal(painted(edit, PARAM_CHANNEL_BYTES, outside[i].value), 0x10 << i);
    }
    DO(color_edit_remove(edit, &error));
    assert_int_equal(painted(edit, PARAM_CHANNEL_BYTES, 257), 0x0000ff);
    DO(color_edit_set_high(edit, "auto", &error));
    assert_true(edit->scale.high == 400);
}

static void max_ratio_and_hot_from_move_the_automatic_ends(void **state) {
    ColorEdit *edit = *state;
    DO(color_edit_set_fixed(edit, false, &error));
    DO(color_edit_set_hot_from(edit, "1 KiB", &error));
    assert_true(edit->scale.high > 400);
    assert_int_not_equal(painted(edit, PARAM_CHANNEL_BYTES, 400), 0x0000ff);
    DO(color_edit_set_hot_from(edit, " ", &error));
    assert_int_equal(painted(edit, PARAM_CHANNEL_BYTES, 400), 0x0000ff);

    DO(color_edit_set_logarithmic(edit, true, &error));
    DO(color_edit_set_high(edit, "8000", &error));
    assert_true(edit->scale.low == 100);
    DO(color_edit_set_max_ratio(edit, "10", &error));
    assert_true(edit->scale.low == 800);
    REFUSED(color_edit_set_max_ratio(edit, "2", &error), "to its bottom is from 4");
    REFUSED(color_edit_set_hot_from(edit, "3 ms", &error), "not a bytes value");
}

static void a_refused_change_leaves_no_trace(void **state) {
    ColorEdit *edit = *state;
    REFUSED(color_edit_set_color(edit, "no such colour", &error), "no such colour");
    REFUSED(color_edit_set_low(edit, "2 KiB", &error), "must end above");
    REFUSED(color_edit_set_high(edit, "3 ms", &error), "3 ms");
    REFUSED(color_edit_place_stop(edit, "2 KiB", &error), "runs from 0 B");
    assert_int_equal(edit->history.count, 1);
    DO(color_edit_remove(edit, &error));
    REFUSED(color_edit_remove(edit, &error), "has to stay");
    while (edit->map.ramp.count < COLORMAP_MOST_STOPS)
        DO(color_edit_add(edit, &error));
    REFUSED(color_edit_add(edit, &error), "at most 32");
}

static void one_category_changes_and_the_others_stay(void **state) {
    ColorEdit *edit = *state;
    DO(color_edit_go(edit, SCOPE_TYPE, PARAM_CHANNEL_TAG, &error));
    Rgb seven = painted(edit, PARAM_CHANNEL_TAG, 7), eight = painted(edit, PARAM_CHANNEL_TAG, 8);
    DO(color_edit_set_color(edit, "gold", &error));
    assert_int_equal(painted(edit, PARAM_CHANNEL_TAG, 7), 0xffd700);
    assert_int_equal(painted(edit, PARAM_CHANNEL_TAG, 8), eight);
    DO(color_edit_add_category(edit, "42", &error));
    assert_string_equal(color_edit_selected(edit)->name, "42");
    assert_int_equal(painted(edit, PARAM_CHANNEL_TAG, 42), 0xffd700);
    REFUSED(color_edit_add_category(edit, "solve", &error), "no value of channel.tag");
    color_edit_select(edit, 0);
    DO(color_edit_remove(edit, &error));
    assert_int_equal(painted(edit, PARAM_CHANNEL_TAG, 7), seven);
    DO(color_edit_add(edit, &error));
    assert_string_equal(color_edit_selected(edit)->name, "cycle 4");
    DO(color_edit_remove(edit, &error));
    assert_int_equal(edit->map.cycle.count, 3);
}

static void sliders_agree_and_remember_the_hue_through_black(void **state) {
    ColorEdit *edit = *state;
    DO(color_edit_mix(edit, MIX_HUE, 210, &error));
    assert_int_equal(edit->map.ramp.stops[0].color, 0x0080ff);
    DO(color_edit_mix(edit, MIX_VALUE, -5, &error));
    DO(color_edit_mix(edit, MIX_VALUE, 40, &error));
    assert_int_equal(edit->mixer.color, 0x003366);
    DO(color_edit_mix(edit, MIX_RED, 102, &error));
    assert_int_equal(mixer_part(&edit->mixer, MIX_HUE), 300);
    assert_int_equal(mixer_part(&edit->mixer, MIX_SATURATION), 50);
    for (Rgb color = 0; color <= 0xffffff; color += 997) {
        Mixer mixer = {0};
        mixer_set_color(&mixer, color);
        assert_int_equal(mixer_with(&mixer, MIX_HUE, mixer.hsv[MIX_HUE] * 360).color, color);
    }
}

static void the_board_draws_each_thing_where_it_finds_it(void **state) {
    ColorEdit *edit = *state;
    Theme theme = *scheme_theme(color_edit_scheme(edit));
    Board board = {edit, &theme, typeface_new(&error), 2, 1000, 400};
    Canvas canvas;
    DO(board.typeface && canvas_create(&canvas, board.width, board.height, &error));
    canvas_clear(&canvas, 0);
    board_draw(&board, &canvas);
    for (size_t i = 0; i < edit->swatch_count; i++) {
        Point at = board_swatch_centre(&board, i);
        BoardHit hit = board_hit(&board, (int)at.x, (int)at.y);
        assert_true(hit.kind == HIT_SWATCH && hit.swatch == i);
        assert_int_equal(canvas_row(&canvas, (int)at.y)[(int)at.x - 11], edit->swatches[i].color);
    }
    Point low = board_swatch_centre(&board, 2), high = board_swatch_centre(&board, 3);
    int middle = (int)(low.x + high.x) / 2, bar_pixels = 0;
    assert_int_equal(board_hit(&board, middle, (int)low.y).kind, HIT_RAMP);
    assert_int_equal(board_hit(&board, middle, 100).kind, HIT_NOTHING);
    assert_true(board_position(&board, middle) == 0.5 && board_position(&board, -9) == 0);
    assert_true(board_position(&board, low.x + (high.x - low.x) * 0.256 + 4) == 0.256);
    for (int x = (int)low.x; x < high.x; x++) {
        double bytes = 1000 * board_position(&board, x);
        if (canvas_row(&canvas, 250)[x] != 0) {
            assert_true(fabs(bytes - 100) < 25 || fabs(bytes - 400) < 25);
            bar_pixels++;
        }
    }
    assert_true(bar_pixels >= 16);

    DO(color_edit_go(edit, SCOPE_TYPE, PARAM_CHANNEL_TAG, &error));
    color_edit_select(edit, BOARD_COLUMNS);
    board.height = 100; /* one row */
    assert_int_equal(board_hit(&board, 30, 30).swatch, 0);
    board_reveal(&board);
    assert_int_equal(board_hit(&board, 30, 30).swatch, BOARD_COLUMNS);
    canvas_destroy(&canvas);
    typeface_free(board.typeface);
}

static void every_map_can_be_edited_with_no_trace(void **state) {
    ColorEdit *edit = *state;
    edit->index = NULL;
    for (ParameterId id = 0; id < PARAMETER_COUNT; id++) {
        DO(color_edit_go(edit, SCOPE_TYPE, id, &error));
        DO(color_edit_set_override(edit, true, &error));
        color_edit_select(edit, 0);
        DO(color_edit_set_color(edit, rgb_text(id).text, &error));
    }
    DO(scheme_save(color_edit_scheme(edit), test_path("all.colors"), &error));
    Scheme *loaded = scheme_load(test_path("all.colors"), &error);
    DO(loaded);
    for (ParameterId id = 0; id < PARAMETER_COUNT; id++)
        assert_int_equal(scheme_map(loaded, id)->zero, id);
    assert_true(scheme_equal(loaded, color_edit_scheme(edit)));
    scheme_free(loaded);
}

#define EDIT_TEST(test) cmocka_unit_test_setup_teardown(test, begin, end)

static void a_comparison_has_the_values_of_both_sides(void **state) {
    ColorEdit *edit = *state;
    Replay *other = test_replay("time,node,event,peer,bytes,name\n0,0,enter,,,only_right\n"
                                "0,0,send,1,900000,\n1,1,recv,0,900000,\n1,0,leave,,,only_right\n",
                                NULL);
    edit->other = other->indexed->index;
    DO(color_edit_set_fixed(edit, false, &error));
    assert_true(edit->distributions[0].most > 0 && edit->distributions[0].most < 900000);
    assert_true(edit->distributions[1].most == 900000 && edit->scale.high == 900000);
    DO(color_edit_go(edit, SCOPE_TYPE, PARAM_NODE_REGION, &error));
    assert_true(swatches_find_category(edit, "only_right") < edit->swatch_count);
    replay_close(other);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        EDIT_TEST(a_drag_is_one_step_and_keeps_hold_of_its_stop),
        EDIT_TEST(undo_goes_back_to_where_the_change_was_made),
        EDIT_TEST(revert_reaches_further_than_the_history),
        EDIT_TEST(an_override_changes_one_parameter_and_is_pointed_out),
        EDIT_TEST(ranges_and_the_colours_outside_them),
        EDIT_TEST(max_ratio_and_hot_from_move_the_automatic_ends),
        EDIT_TEST(a_refused_change_leaves_no_trace),
        EDIT_TEST(one_category_changes_and_the_others_stay),
        EDIT_TEST(sliders_agree_and_remember_the_hue_through_black),
        EDIT_TEST(the_board_draws_each_thing_where_it_finds_it),
        EDIT_TEST(every_map_can_be_edited_with_no_trace),
        EDIT_TEST(a_comparison_has_the_values_of_both_sides),
    };
    return cmocka_run_group_tests(tests, open_trace, close_trace);
}

#include "support/support.h"

#include "draw/stamp.h"

#include <math.h>

enum { SIDE = 120 };

static const Brush white = {.weight = WEIGHT_HOTTEST, .color = 0xffffff, .opacity = 1};

static Canvas drawn(Figure figure, Brush brush, int side) {
    Error error;
    Canvas canvas;
    assert_ok(canvas_create(&canvas, side, side, &error), error);
    canvas_clear(&canvas, 0);
    Stamps *stamps = stamps_new(&error);
    assert_ok(stamps, error);
    stamps_reset(stamps, side, side);
    assert_ok(stamps_draw(stamps, &canvas, &figure, &brush, NULL, &error), error);
    stamps_free(stamps);
    return canvas;
}

static double ink_of(Figure figure, Brush brush) {
    Canvas canvas = drawn(figure, brush, SIDE);
    double ink = 0;
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            ink += (canvas_row(&canvas, y)[x] & 255) / 255.0;
    canvas_destroy(&canvas);
    return ink;
}

static void ink_equals_area(void **state) {
    (void)state;
    Point centre = {60.3, 59.6};
    assert_float_equal(ink_of(figure_box(centre, 30.5, 11.25, 0), white), 30.5 * 11.25, 1);
    assert_float_equal(ink_of(figure_box(centre, 40, 40, 20), white), M_PI * 400, 8);
    Figure bar = figure_arrow((Point){10, 20}, (Point){70, 100}, 6, FIGURE_HEADLESS);
    assert_float_equal(ink_of(bar, white), 100 * 6, 2);
    Brush half = white;
    half.opacity = 0.5;
    assert_float_equal(ink_of(bar, half), 100 * 3, 3);
}

static void hotter_arrows_are_broader(void **state) {
    (void)state;
    Figure arrow = figure_arrow((Point){10, 60.5}, (Point){110, 60.5}, 12, FIGURE_BESIDE);
    Brush brush = white;
    double last = 0;
    for (brush.weight = WEIGHT_IDLE; brush.weight < WEIGHT_COUNT; brush.weight++) {
        double ink = ink_of(arrow, brush);
        assert_true(ink > 1.2 * last);
        last = ink;
    }
}

static void an_arrow_keeps_to_the_right_with_sharp_edges(void **state) {
    (void)state;
    Figure arrow = figure_arrow((Point){10, 60.5}, (Point){110, 60.5}, 12, FIGURE_BESIDE);
    Canvas canvas = drawn(arrow, white, SIDE);
    int lit = 0;
    for (int y = 0; y < SIDE; y++) {
        Rgb pixel = canvas_row(&canvas, y)[30];
        assert_true(pixel == 0 || (pixel == 0xffffff && y > 60));
        lit += pixel != 0;
    }
    assert_int_equal(lit, 12);
    canvas_destroy(&canvas);
}

static void cutting_at_the_edge_changes_no_pixel_inside(void **state) {
    (void)state;
    enum { SHIFT = 400 };
    const Point paths[][3] = {{{-300, 20}, {60, 90}, {420, 35}},
                              {{50, -350}, {0, 40}, {130, 380}},
                              {{-20, -10}, {60, 70}, {140, 125}}};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        Point moved[3];
        for (size_t k = 0; k < 3; k++)
            moved[k] = (Point){paths[i][k].x + SHIFT, paths[i][k].y + SHIFT};
        Canvas cut = drawn(figure_curve(paths[i][0], paths[i][1], paths[i][2], 7, 0), white, SIDE);
        Canvas whole = drawn(figure_curve(moved[0], moved[1], moved[2], 7, 0), white, 900);
        int lit = 0;
        for (int y = 0; y < SIDE; y++)
            for (int x = 0; x < SIDE; x++) {
                int here = (int)(canvas_row(&cut, y)[x] & 255);
                assert_true(abs(here - (int)(canvas_row(&whole, y + SHIFT)[x + SHIFT] & 255)) <= 2);
                lit += here > 0;
            }
        assert_true(lit > 500);
        canvas_destroy(&cut);
        canvas_destroy(&whole);
    }
}

static void figures_whole_pixels_apart_share_a_stamp(void **state) {
    (void)state;
    Error error;
    Canvas canvas = drawn(figure_box((Point){0, 0}, 0, 0, 0), white, SIDE);
    Stamps *stamps = stamps_new(&error);
    assert_ok(stamps, error);
    stamps_reset(stamps, SIDE, SIDE);
    const Point centres[] = {{10.25, 10}, {77.25, 31}, {77.5, 61}};
    StampId ids[3] = {0};
    for (size_t i = 0; i < 3; i++) {
        Figure box = figure_box(centres[i], 9, 9, 2);
        assert_ok(stamps_draw(stamps, &canvas, &box, &white, &ids[i], &error), error);
    }
    assert_int_equal(ids[0], ids[1]);
    assert_int_not_equal(ids[0], ids[2]);
    assert_int_equal(canvas_row(&canvas, 31)[77], 0xffffff);
    stamps_free(stamps);
    canvas_destroy(&canvas);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ink_equals_area),
        cmocka_unit_test(hotter_arrows_are_broader),
        cmocka_unit_test(an_arrow_keeps_to_the_right_with_sharp_edges),
        cmocka_unit_test(cutting_at_the_edge_changes_no_pixel_inside),
        cmocka_unit_test(figures_whole_pixels_apart_share_a_stamp),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

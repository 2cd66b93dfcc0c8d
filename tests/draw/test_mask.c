#include "support/support.h"

#include "base/random.h"
#include "draw/scene/hairline.h"
#include "draw/scene/mask.h"

#include <math.h>

enum { SIDE = 120 };

static const Brush white = {.weight = WEIGHT_HOTTEST, .color = 0xffffff, .opacity = 1};

static Canvas drawn(Figure figure, Brush brush, int side) {
    Error error;
    Canvas canvas;
    assert_ok(canvas_create(&canvas, side, side, &error), error);
    canvas_clear(&canvas, 0);
    MaskCache masks = {0};
    mask_cache_reset(&masks, side, side);
    assert_ok(mask_cache_draw(&masks, &canvas, &figure, &brush, NULL, &error), error);
    mask_cache_free(&masks);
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
    Figure arrow = figure_arrow((Point){10, 60.5}, (Point){110, 60.5}, 12, FIGURE_KEEP_RIGHT);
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
    Figure arrow = figure_arrow((Point){10, 60.5}, (Point){110, 60.5}, 12, FIGURE_KEEP_RIGHT);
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

static void figures_whole_pixels_apart_share_a_mask(void **state) {
    (void)state;
    Error error;
    Canvas canvas = drawn(figure_box((Point){0, 0}, 0, 0, 0), white, SIDE);
    MaskCache masks = {0};
    mask_cache_reset(&masks, SIDE, SIDE);
    const Point centres[] = {{10.25, 10}, {77.25, 31}, {77.5, 61}};
    MaskId ids[3] = {0};
    for (size_t i = 0; i < 3; i++) {
        Figure box = figure_box(centres[i], 9, 9, 2);
        assert_ok(mask_cache_draw(&masks, &canvas, &box, &white, &ids[i], &error), error);
    }
    assert_int_equal(ids[0], ids[1]);
    assert_int_not_equal(ids[0], ids[2]);
    assert_int_equal(canvas_row(&canvas, 31)[77], 0xffffff);
    mask_cache_free(&masks);
    canvas_destroy(&canvas);
}

/* The mask's exact coverage is the measure. Some of these leave the canvas, and some turn from flat
 * to steep. A coarse line must keep its ink to pixels that the mask touches, but for a few. */
static void a_hairline_lies_where_its_mask_does(void **state) {
    (void)state;
    const Figure figures[] = {
        figure_arrow((Point){8, 60.5}, (Point){110, 60.5}, 5, FIGURE_KEEP_RIGHT),
        figure_arrow((Point){100, 110.2}, (Point){31, 7}, 14, 0),
        figure_curve((Point){5, 110}, (Point){10, 10}, (Point){115, 6}, 5, FIGURE_KEEP_RIGHT),
        figure_curve((Point){-300, 20}, (Point){60, 90}, (Point){420, -35}, 5, 0),
        figure_curve((Point){50, 380}, (Point){-60, 40}, (Point){130, -350}, 5, 0)};
    for (size_t i = 0; i < 2 * COUNT_OF(figures); i++) {
        const Figure *figure = &figures[i / 2];
        Brush brush = {.weight = WEIGHT_IDLE, .color = 0xffffff, .opacity = 0.3};
        Canvas mask = drawn(*figure, brush, SIDE), line = drawn((Figure){0}, brush, SIDE);
        brush.coarse = i % 2;
        assert_true(hairline_can_draw(figure));
        hairline_draw(&line, figure, &brush);
        int wanted = 0, ink = 0, astray = 0;
        for (int pixel = 0; pixel < SIDE * SIDE; pixel++) {
            int here = (int)(line.pixels[pixel] & 255), there = (int)(mask.pixels[pixel] & 255);
            wanted += there;
            ink += here;
            astray += !brush.coarse ? abs(here - there) : there ? 0 : here;
        }
        assert_true(wanted > 2000);
        assert_in_range(ink, wanted * 9 / 10, wanted * 21 / 20);
        assert_in_range(astray, 0, wanted / 4);
        canvas_destroy(&mask);
        canvas_destroy(&line);
    }
}

static void a_figure_that_leaves_ink_may_touch_and_few_others_do(void **state) {
    (void)state;
    Random random = {5};
    int inked = 0, near = 0, boxed = 0;
    for (int i = 0; i < 600; i++) {
        Point path[3];
        for (size_t k = 0; k < 3; k++)
            path[k] = (Point){2000 * random_unit(&random) - 940, 2000 * random_unit(&random) - 940};
        Figure curve = figure_curve(path[0], path[1], path[2], 6, FIGURE_KEEP_RIGHT);
        Bounds canvas = {0, 0, SIDE, SIDE};
        bool inks = ink_of(curve, white) > 0, may = figure_may_touch(&curve, canvas);
        assert_true(may || !inks);
        inked += inks;
        near += may;
        boxed += bounds_overlap(figure_bounds(&curve), canvas);
    }
    assert_in_range(near, 30, inked * 3 / 2);
    assert_true(boxed > 2 * near);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ink_equals_area),
        cmocka_unit_test(hotter_arrows_are_broader),
        cmocka_unit_test(an_arrow_keeps_to_the_right_with_sharp_edges),
        cmocka_unit_test(cutting_at_the_edge_changes_no_pixel_inside),
        cmocka_unit_test(figures_whole_pixels_apart_share_a_mask),
        cmocka_unit_test(a_hairline_lies_where_its_mask_does),
        cmocka_unit_test(a_figure_that_leaves_ink_may_touch_and_few_others_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

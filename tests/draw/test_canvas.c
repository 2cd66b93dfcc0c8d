#include "support/support.h"

#include "base/random.h"
#include "support/pictures.h"

#include <math.h>

enum { WHITE = 0xffffff };

static Canvas blank(int width, int height) {
    Canvas canvas;
    Error error;
    assert_ok(canvas_create(&canvas, width, height, &error), error);
    return canvas;
}

/* The area that is white, which is then wiped. */
static double take_ink(Canvas *canvas) {
    double ink = 0;
    for (int y = 0; y < canvas->height; y++)
        for (int x = 0; x < canvas->width; x++)
            ink += (canvas_row(canvas, y)[x] & 0xff) / 255.0;
    canvas_clear(canvas, 0);
    return ink;
}

static void shapes_cover_their_area(void **state) {
    (void)state;
    Canvas canvas = blank(64, 64);
    canvas_fill_disc(&canvas, (Point){30.3, 31.6}, 20, WHITE, 1);
    assert_float_equal(take_ink(&canvas), (M_PI * 400), 1.5);
    canvas_fill_rounded(&canvas, (Point){50.5, 40}, (Point){10.25, 10}, 5, WHITE, 1);
    assert_float_equal(take_ink(&canvas), (40.25 * 30 - (4 - M_PI) * 25), 1);
    canvas_line(&canvas, (Point){5, 50}, (Point){45, 20}, 0.5, WHITE, 1);
    assert_float_equal(take_ink(&canvas), 25, 0.4);
    canvas_line(&canvas, (Point){-1e12, 8}, (Point){1e12, 8}, 2, WHITE, 0.5);
    assert_float_equal(take_ink(&canvas), 64, 0.6);
    canvas_outline_box(&canvas, (Box){4, 4, 20, 10}, 2, WHITE, 1);
    assert_float_equal(take_ink(&canvas), 20 * 10 - 16 * 6, 0);
    canvas_destroy(&canvas);
}

static bool inside(const Point corners[3], double x, double y) {
    int turns = 0;
    for (int i = 0; i < 3; i++) {
        Point a = corners[i], b = corners[(i + 1) % 3];
        turns += (b.x - a.x) * (y - a.y) > (b.y - a.y) * (x - a.x);
    }
    return turns % 3 == 0;
}

static void triangles_match_supersampling(void **state) {
    (void)state;
    Random random = {5};
    Canvas canvas = blank(12, 12);
    for (int round = 0; round < 30; round++) {
        Point corners[3];
        for (int i = 0; i < 3; i++) {
            corners[i].x = random_unit(&random) * 20 - 4;
            corners[i].y = random_unit(&random) * 20 - 4;
        }
        canvas_clear(&canvas, 0);
        canvas_fill_convex(&canvas, corners, 3, WHITE, 1);
        for (int pixel = 0; pixel < 144; pixel++) {
            int hits = 0, x = pixel % 12, y = pixel / 12;
            for (int i = 0; i < 256; i++)
                hits += inside(corners, x + ((i & 15) + 0.5) / 16, y + ((i >> 4) + 0.5) / 16);
            assert_true(abs(hits - (int)(canvas.pixels[pixel] & 0xff)) <= 12);
        }
    }
    canvas_destroy(&canvas);
}

static void nothing_is_drawn_outside_a_part(void **state) {
    (void)state;
    static const double places[] = {-1e300, -7.5, 0, 3.2, 11, 1e18, INFINITY, NAN};
    Canvas canvas = blank(30, 30), source = blank(50, 50);
    Canvas part = canvas_part(&canvas, (Box){10, 10, 10, 10});
    for (size_t i = 0; i < 4096; i++) {
        Point from = {places[i & 7], places[i >> 3 & 7]}, to = {places[i >> 6 & 7], places[i >> 9]};
        canvas_line(&part, from, to, 3, WHITE, 1);
        canvas_fill_rounded(&part, from, to, to.x, WHITE, 1);
        canvas_fill_disc(&part, from, to.x, WHITE, to.y);
    }
    canvas_clear(&source, WHITE);
    canvas_copy(&part, -20, -3, &source);
    canvas_fill_box(&part, (Box){-5, 5, INT32_MAX, INT32_MAX}, WHITE, 1);
    assert_float_equal(take_ink(&canvas), 100, 0);
    assert_int_equal(canvas_part(&canvas, (Box){40, 0, 5, 5}).width, 0);
    canvas_destroy(&canvas);
    canvas_destroy(&source);
}

static void sliding_moves_pixels_and_fills_the_rest(void **state) {
    (void)state;
    enum { WIDTH = 4, HEIGHT = 3, BARE = 99 };
    for (int move = 0; move < 11 * 9; move++) {
        Rgb pixels[WIDTH * HEIGHT];
        for (Rgb i = 0; i < WIDTH * HEIGHT; i++)
            pixels[i] = i;
        int right = move % 11 - 5, down = move / 11 - 4;
        canvas_slide(&(Canvas){pixels, WIDTH, HEIGHT, WIDTH}, right, down, BARE);
        for (int i = 0; i < WIDTH * HEIGHT; i++) {
            int x = i % WIDTH - right, y = i / WIDTH - down;
            bool inside = box_holds((Box){0, 0, WIDTH, HEIGHT}, x, y);
            assert_int_equal(pixels[i], inside ? y * WIDTH + x : BARE);
        }
    }
}

static void a_png_holds_the_same_pixels(void **state) {
    (void)state;
    Random random = {3};
    Error error;
    Canvas canvas = blank(40, 30), loaded;
    for (size_t i = 0; i < 1200; i++)
        canvas.pixels[i] = (Rgb)random_below(&random, 1 << 24);
    Canvas part = canvas_part(&canvas, (Box){3, 4, 31, 17});
    test_write_png(&part, test_path("a.png"));
    loaded = test_read_png(test_path("a.png"));
    assert_true(loaded.width == 31 && loaded.height == 17);
    for (int y = 0; y < 17; y++)
        assert_memory_equal(canvas_row(&loaded, y), canvas_row(&part, y), 31 * sizeof(Rgb));
    canvas_destroy(&loaded);
    canvas_destroy(&canvas);

    assert_false(canvas_create(&canvas, CANVAS_MOST_SIDE + 1, 1, &error));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shapes_cover_their_area),
        cmocka_unit_test(triangles_match_supersampling),
        cmocka_unit_test(nothing_is_drawn_outside_a_part),
        cmocka_unit_test(sliding_moves_pixels_and_fills_the_rest),
        cmocka_unit_test(a_png_holds_the_same_pixels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

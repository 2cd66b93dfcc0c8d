#include "support/support.h"

#include "base/minmax.h"
#include "draw/legend.h"
#include "draw/ticks.h"

#include <malloc.h>

typedef struct {
    Typeface *typeface;
    Canvas canvas;
} Fixture;

static int set_up(void **state) {
    Error error;
    Fixture *fixture = *state = memory_new(1, sizeof *fixture, &error);
    return !fixture || !(fixture->typeface = typeface_new(&error)) ||
           !canvas_create(&fixture->canvas, 400, 100, &error);
}

static int tear_down(void **state) {
    Fixture *fixture = *state;
    typeface_free(fixture->typeface);
    canvas_destroy(&fixture->canvas);
    free(fixture);
    return 0;
}

/* The box around all that is drawn, which is then wiped. */
static Box take_ink(Canvas *canvas) {
    int left = canvas->width, top = canvas->height, right = 0, bottom = 0;
    for (int y = 0; y < canvas->height; y++) {
        for (int x = 0; x < canvas->width; x++) {
            if (canvas_row(canvas, y)[x] != 0) {
                left = LESSER(left, x);
                top = LESSER(top, y);
                right = GREATER(right, x + 1);
                bottom = y + 1;
            }
        }
    }
    canvas_clear(canvas, 0);
    return right ? (Box){left, top, right - left, bottom - top} : (Box){0};
}

static Box ink_of(Fixture *fixture, TextStyle style, const char *text) {
    style.color = 0xffffff;
    typeface_draw(fixture->typeface, &fixture->canvas, (Point){200, 50}, &style, text);
    return take_ink(&fixture->canvas);
}

static void text_stands_where_it_is_put(void **state) {
    Box ink = ink_of(*state, (TextStyle){20, .align = ALIGN_CENTRE}, "HHH");
    assert_in_range(2 * ink.x + ink.width, 398, 402);
    assert_in_range(2 * ink.y + ink.height, 98, 102);
    ink = ink_of(*state, (TextStyle){20, .align = ALIGN_RIGHT, .bold = true}, "HHH");
    assert_in_range(ink.x + ink.width, 197, 200);
    ink = ink_of(*state, (TextStyle){20, .most_width = 90}, "a rather long name");
    assert_in_range(ink.x + ink.width, 265, 290);
}

/* The last plane is for private use, so no font has these. */
static void a_character_with_no_glyph_shows_its_code(void **state) {
    Box ink = ink_of(*state, (TextStyle){20}, "\xf4\x8f\xbf\xbd");
    Box code = ink_of(*state, (TextStyle){20}, "[10FFFD]");
    assert_true(ink.width > 40);
    assert_memory_equal(&ink, &code, sizeof ink);
}

static void digits_have_one_width(void **state) {
    Fixture *fixture = *state;
    TextStyle style = {13};
    assert_true(typeface_width(fixture->typeface, &style, "1.171 ms") ==
                typeface_width(fixture->typeface, &style, "8.040 ms"));
}

static void any_character_leaves_a_modest_mark(void **state) {
    static const char *const texts[] = {"Ж", "µ", "\xff"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        Box ink = ink_of(*state, (TextStyle){20}, texts[i]);
        assert_in_range(ink.width, 4, 32);
        assert_in_range(ink.height, 4, 32);
    }
    assert_int_equal(ink_of(*state, (TextStyle){20}, "\t\x01\xe2\x80\x8d").width, 0);
}

/* The square is red whatever the ink, the second time from the cache. */
static void an_emoji_keeps_its_own_colors(void **state) {
    Fixture *fixture = *state;
    if (!RUN("fc-list", "Noto Color Emoji").out[0])
        skip();
    for (int time = 0; time < 2; time++) {
        typeface_draw(fixture->typeface, &fixture->canvas, (Point){200, 50},
                      &(TextStyle){20, 0x0000ff, ALIGN_CENTRE}, "🟥");
        Rgb middle = canvas_row(&fixture->canvas, 50)[200];
        assert_true(middle >> 16 > 0xc0 && (middle & 0xff) < 0x60);
        assert_in_range(take_ink(&fixture->canvas).height, 18, 26);
    }
}

static void long_text_wraps_within_its_width(void **state) {
    Fixture *fixture = *state;
    TextStyle style = {10, 0xffffff, .most_width = 60};
    double height = typeface_draw_wrapped(fixture->typeface, &fixture->canvas, (Point){0, 8},
                                          &style, "one two three\nunbreakablewordhere");
    assert_float_equal(height, 4 * 14, 0);
    assert_in_range(take_ink(&fixture->canvas).width, 45, 61);
}

/* In bytes. A sanitizer has an allocator of its own, and then this does not grow. */
static size_t heap_in_use(void) {
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static void the_cache_is_bounded_and_changes_no_pixel(void **state) {
    Fixture *fixture = *state;
    Box before = ink_of(fixture, (TextStyle){13}, "Wave 42");
    /* These glyphs take about 28 MiB in all. */
    size_t heap_before = heap_in_use();
    for (int size = 100; size < 500; size++) {
        TextStyle style = {size, 0xffffff};
        typeface_draw(fixture->typeface, &fixture->canvas, (Point){-20, 50}, &style, "W");
    }
    assert_true(heap_in_use() < heap_before + (12 << 20));
    take_ink(&fixture->canvas);
    Box after = ink_of(fixture, (TextStyle){13}, "Wave 42");
    assert_memory_equal(&before, &after, sizeof before);
}

static void assert_ticks(Ticks ticks, const char *expected) {
    char text[200] = "";
    for (size_t i = 0; i < ticks.count; i++)
        text_append(text, sizeof text, "%s%g", i ? " " : "", ticks.values[i]);
    assert_string_equal(text, expected);
}

static void ticks_are_round(void **state) {
    (void)state;
    assert_ticks(ticks_for(&(Scale){0, 1}, TYPE_FRACTION, false, 5), "0 0.2 0.4 0.6 0.8 1");
    assert_ticks(ticks_for(&(Scale){0, 2}, TYPE_COUNT, true, 9), "0 1 2");
    assert_ticks(ticks_for(&(Scale){0.5, 32, true}, TYPE_COUNT, false, 7), "0.5 1 2 5 10 20");
    assert_ticks(ticks_for(&(Scale){100, 9000, true}, TYPE_BYTES, true, 4), "256 1024 4096");
}

static bool shows(const Canvas *canvas, Rgb color) {
    for (size_t i = 0; i < canvas->stride * (size_t)canvas->height; i++)
        if (canvas->pixels[i] == color)
            return true;
    return false;
}

static void legends_show_their_colors_within_their_box(void **state) {
    Fixture *fixture = *state;
    Error error;
    Scheme *scheme = scheme_load("contention", &error);
    Distribution found = {1, 5000, .category_count = 3, .categories = {1, 2, 3}};
    for (ParameterId id = 0; id < PARAMETER_COUNT; id++) {
        Palette *palette = palette_new(scheme, id, &found, NULL, &error);
        Legend legend = {palette, scheme_theme(scheme), fixture->typeface, 1, 57000};
        for (int width = 1; width < 390; width += 97) {
            legend_draw(&legend, &fixture->canvas, (Box){5, 5, width, legend_height(1)});
            assert_true(width < 200 || shows(&fixture->canvas, palette_idle_color(palette)));
            assert_true(
                width < 200 || shows(&fixture->canvas, palette_color(palette, 2)) ||
                (parameter_get(id)->type != TYPE_CATEGORY && !palette_map(palette)->stepped));
            Box ink = take_ink(&fixture->canvas);
            assert_true(ink.x + ink.width <= 5 + width && ink.y + ink.height <= 57);
        }
        palette_free(palette);
    }
    scheme_free(scheme);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_stands_where_it_is_put),
        cmocka_unit_test(a_character_with_no_glyph_shows_its_code),
        cmocka_unit_test(digits_have_one_width),
        cmocka_unit_test(any_character_leaves_a_modest_mark),
        cmocka_unit_test(an_emoji_keeps_its_own_colors),
        cmocka_unit_test(long_text_wraps_within_its_width),
        cmocka_unit_test(the_cache_is_bounded_and_changes_no_pixel),
        cmocka_unit_test(ticks_are_round),
        cmocka_unit_test(legends_show_their_colors_within_their_box),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}

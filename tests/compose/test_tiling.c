/* How a frame's room is shared among its views. */
#include "support/support.h"

#include "base/random.h"
#include "compose/tiling.h"
#include "settings/settings.h"
#include "views/table.h"

#include <string.h>

enum { MOST = 9, SPACE = 24 };

typedef struct {
    ViewSpec views[MOST];
    Box tiles[MOST];
    size_t count;
} Layout;

static void place(Layout *layout, Box room) {
    for (size_t i = 0; i < layout->count; i++)
        layout->tiles[i] = tiling_place(layout->views, layout->count, i, room, SPACE);
}

static Layout layout_of(const char *views, int width, int height) {
    Settings settings;
    Error error;
    assert_ok(settings_init(&settings, &error) && settings_set(&settings, "view", views, &error),
              error);
    Layout layout = {.count = settings.view_count};
    memcpy(layout.views, settings.views, layout.count * sizeof(ViewSpec));
    settings_free(&settings);
    place(&layout, (Box){0, 0, width, height});
    return layout;
}

static Layout any_layout(Random *random, Box *room) {
    Layout layout = {.count = 1 + random_below(random, MOST)};
    for (size_t i = 0; i < layout.count; i++)
        layout.views[i] = view_spec_default(view_kind_at(random_below(random, view_kind_count())));
    *room =
        (Box){7, 40, 900 + (int)random_below(random, 1000), 600 + (int)random_below(random, 500)};
    place(&layout, *room);
    return layout;
}

static void a_timeline_is_wide_and_a_matrix_square(void **state) {
    (void)state;
    Layout layout = layout_of("torus,timeline,matrix", 1600, 900);
    assert_int_equal(layout.tiles[1].width, 1600);
    assert_int_equal(layout.tiles[1].y + layout.tiles[1].height, 900);
    assert_int_equal(layout.tiles[2].width, layout.tiles[2].height);
    assert_int_equal(layout.tiles[0].width, 1600 - SPACE - layout.tiles[2].width);

    layout = layout_of("timeline,torus,utilization", 1600, 900);
    assert_int_equal(layout.tiles[0].y, 0);
    assert_true(layout.tiles[0].height > layout.tiles[2].height);

    layout = layout_of("circle:tile-width=3,circle", 824, 300);
    assert_int_equal(layout.tiles[0].width, 600);
    assert_int_equal(layout.tiles[1].width, 200);
}

static void tiles_stay_in_the_room_and_apart(void **state) {
    (void)state;
    Random random = {1};
    for (int trial = 0; trial < 300; trial++) {
        Box room;
        Layout layout = any_layout(&random, &room);
        if (trial % 3 == 0) {
            room.width = (int)random_below(&random, 60);
            room.height = (int)random_below(&random, 60);
            place(&layout, room);
        }
        for (size_t i = 0; i < layout.count; i++) {
            Box a = layout.tiles[i];
            assert_in_range(a.width, trial % 3 ? 100 : 0, room.width);
            assert_in_range(a.height, trial % 3 ? 60 : 0, room.height);
            assert_in_range(a.x, room.x, room.x + room.width - a.width);
            assert_in_range(a.y, room.y, room.y + room.height - a.height);
            for (size_t j = 0; j < i; j++) {
                Box b = layout.tiles[j];
                assert_true(a.x >= b.x + b.width || b.x >= a.x + a.width || a.y >= b.y + b.height ||
                            b.y >= a.y + a.height);
            }
        }
    }
}

static void a_divider_follows_the_pointer(void **state) {
    (void)state;
    Random random = {2};
    int dragged = 0;
    for (int trial = 0; trial < 3000; trial++) {
        Box room;
        Layout layout = any_layout(&random, &room), before = layout;
        int x = room.x + (int)random_below(&random, (uint64_t)room.width);
        int y = room.y + (int)random_below(&random, (uint64_t)room.height);
        TileDivider divider;
        if (!tiling_divider_at(layout.tiles, layout.count, x, y, 0, &divider))
            continue;
        for (size_t i = 0; i < layout.count; i++)
            assert_false(box_holds(layout.tiles[i], x, y));
        int distance = (int)random_below(&random, 81) - 40;
        tiling_move_divider(layout.views, before.tiles, layout.count, divider, distance, 10);
        place(&layout, room);
        Box was = before.tiles[divider.after], is = layout.tiles[divider.after];
        assert_true(abs((divider.vertical ? is.x - was.x : is.y - was.y) - distance) <= 1);
        dragged++;
    }
    assert_true(dragged > 50);

    Layout layout = layout_of("circle,circle", 824, 300);
    tiling_move_divider(layout.views, layout.tiles, 2, (TileDivider){true, 0, 1}, 5000, 100);
    place(&layout, (Box){0, 0, 824, 300});
    assert_int_equal(layout.tiles[1].width, 100);
}

static void views_move_as_they_are_shown(void **state) {
    (void)state;
    static const struct {
        const char *views;
        size_t from, to;
        const char *after;
    } moves[] = {
        {"torus,matrix,circle", 0, 2, "matrix,circle,torus"},
        {"torus,timeline,matrix", 2, 0, "matrix,torus,timeline"},
        {"torus,matrix,timeline", 2, 1, "timeline,torus,matrix"},
        {"timeline,torus,matrix", 0, 1, "torus,matrix,timeline"},
        {"torus,matrix,timeline,utilization", 0, 2, "timeline,torus,matrix,utilization"},
        {"timeline,utilization,torus,matrix", 3, 0, "torus,matrix,timeline,utilization"},
        {"timeline,torus,utilization", 2, 0, "utilization,timeline,torus"},
    };
    for (size_t i = 0; i < COUNT_OF(moves); i++) {
        Layout layout = layout_of(moves[i].views, 1600, 900);
        const ViewKind *kind = layout.views[moves[i].from].kind;
        size_t moved = tiling_move_view(layout.views, layout.count, moves[i].from, moves[i].to);
        char names[128] = "";
        for (size_t view = 0; view < layout.count; view++)
            text_append(names, sizeof names, "%s%s", view ? "," : "",
                        layout.views[view].kind->name);
        assert_string_equal(names, moves[i].after);
        assert_ptr_equal(layout.views[moved].kind, kind);
    }
    Layout layout = layout_of("torus,timeline,matrix", 1600, 900);
    assert_int_equal(tiling_neighbor(layout.views, 3, 0, 1), 2);
    assert_int_equal(tiling_neighbor(layout.views, 3, 1, -1), 2);
    assert_int_equal(tiling_neighbor(layout.views, 3, 1, 1), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_timeline_is_wide_and_a_matrix_square),
        cmocka_unit_test(tiles_stay_in_the_room_and_apart),
        cmocka_unit_test(a_divider_follows_the_pointer),
        cmocka_unit_test(views_move_as_they_are_shown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

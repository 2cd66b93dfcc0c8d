#include "color_editor/board.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "draw/ticks.h"
#include "state/parameter_words.h"

#include <math.h>

/* In pixels at scale 1. */
enum {
    MARGIN = 12,
    CHIP = 28,
    CHIP_PITCH = 38,
    RAMP_GAP = 14,
    RAMP_HEIGHT = 26,
    AXIS_HEIGHT = 28,
    CAPTION_Y = 18,
    HINT_Y = 37,
    PLOT_TOP = 54,
    BAR_PITCH = 5,
    HANDLE = 9,
    SNAP = 3,
    ROW_HEIGHT = 30,
    GRID_MARGIN = 8,
};

static int pixels(const Board *board, double units) {
    return (int)lround(units * board->scale);
}

/* A comparison has two histograms, which take the hint's line. */
static int plot_top(const Board *board) {
    return pixels(board, board->edit->other ? HINT_Y - 6 : PLOT_TOP);
}

static Box ramp_box(const Board *board) {
    int left = pixels(board, MARGIN + 2 * CHIP_PITCH + RAMP_GAP);
    int right = board->width - pixels(board, MARGIN + CHIP_PITCH + RAMP_GAP);
    return (Box){left, board->height - pixels(board, AXIS_HEIGHT + RAMP_HEIGHT),
                 GREATER(right - left, 1), pixels(board, RAMP_HEIGHT)};
}

static size_t rows_in_sight(const Board *board) {
    int rows = (board->height - 2 * pixels(board, GRID_MARGIN)) / pixels(board, ROW_HEIGHT);
    return (size_t)GREATER(rows, 1);
}

static size_t row_count(const Board *board) {
    return (board->edit->swatch_count + BOARD_COLUMNS - 1) / BOARD_COLUMNS;
}

static bool is_in_sight(const Board *board, size_t swatch) {
    size_t row = swatch / BOARD_COLUMNS;
    return color_edit_has_ramp(board->edit) ||
           (row >= board->first_row && row < board->first_row + rows_in_sight(board));
}

static Box swatch_box(const Board *board, size_t position) {
    if (!color_edit_has_ramp(board->edit)) {
        int margin = pixels(board, GRID_MARGIN), height = pixels(board, ROW_HEIGHT);
        int width = (board->width - 2 * margin) / BOARD_COLUMNS;
        int row = (int)(position / BOARD_COLUMNS) - (int)board->first_row;
        return (Box){margin + (int)(position % BOARD_COLUMNS) * width, margin + row * height, width,
                     height};
    }
    const Swatch *swatch = &board->edit->swatches[position];
    Box ramp = ramp_box(board);
    int width = 2 * pixels(board, swatch->kind == SWATCH_STOP ? HANDLE + 1 : CHIP / 2.0);
    int middle = pixels(board, MARGIN + CHIP_PITCH * (swatch->kind == SWATCH_BELOW ? 1.5 : 0.5));
    if (swatch->kind == SWATCH_ABOVE)
        middle = board->width - middle;
    if (swatch->kind == SWATCH_STOP)
        middle =
            ramp.x + (int)lround(board->edit->map.ramp.stops[swatch->number].position * ramp.width);
    return (Box){middle - width / 2, ramp.y, width, ramp.height};
}

Point board_swatch_centre(const Board *board, size_t swatch) {
    Box box = swatch_box(board, swatch);
    return (Point){box.x + box.width / 2.0, box.y + box.height / 2.0};
}

static Ticks axis_ticks(const Board *board) {
    ValueType type = color_edit_type(board->edit);
    double spacing = type == TYPE_COUNT || type == TYPE_FRACTION ? 44 : type == TYPE_RATE ? 68 : 50;
    return ticks_for(&board->edit->scale, type, false,
                     ramp_box(board).width / (spacing * board->scale));
}

double board_position(const Board *board, double x) {
    Box ramp = ramp_box(board);
    double position = CLAMPED((x - ramp.x) / ramp.width, 0, 1);
    Ticks ticks = axis_ticks(board);
    for (size_t i = 0; i < ticks.count && position > 0 && position < 1; i++) {
        double tick = scale_position(&board->edit->scale, ticks.values[i]);
        if (fabs(tick - position) * ramp.width <= SNAP * board->scale)
            return CLAMPED(tick, 0, 1);
    }
    return round(position * 1000) / 1000;
}

BoardHit board_hit(const Board *board, int x, int y) {
    const ColorEdit *edit = board->edit;
    BoardHit hit = {HIT_NOTHING};
    if (color_edit_has_ramp(edit) && box_holds(ramp_box(board), x, y))
        hit.kind = HIT_RAMP;
    double nearest = INFINITY;
    for (size_t i = 0; i < edit->swatch_count; i++) {
        /* Of stops in one place, the selected one is drawn on top. */
        double distance = fabs(board_swatch_centre(board, i).x - x) - (i == edit->place.swatch);
        if (is_in_sight(board, i) && box_holds(swatch_box(board, i), x, y) && distance < nearest) {
            nearest = distance;
            hit = (BoardHit){HIT_SWATCH, i};
        }
    }
    return hit;
}

void board_scroll(Board *board, int rows) {
    int last = GREATER((int)row_count(board) - (int)rows_in_sight(board), 0);
    board->first_row = (size_t)CLAMPED((int)board->first_row + rows, 0, last);
}

void board_reveal(Board *board) {
    int down = (int)(board->edit->place.swatch / BOARD_COLUMNS) - (int)board->first_row;
    board_scroll(board, down < 0 ? down : GREATER(down + 1 - (int)rows_in_sight(board), 0));
}

static double share_under(const Distribution *distribution, double value) {
    if (value <= distribution->least)
        return 0;
    double place = value > distribution->most
                       ? DISTRIBUTION_BINS
                       : DISTRIBUTION_BINS * log(value / distribution->least) /
                             log(distribution->most / distribution->least);
    double under = 0, all = 0;
    for (int i = 0; i < DISTRIBUTION_BINS; i++) {
        under += distribution->bins[i] * CLAMPED(place - i, 0, 1);
        all += distribution->bins[i];
    }
    return all > 0 ? under / all : 0;
}

/* The share of the values above 0 that are at least `from` and less than `to`. */
static double share_between(const Distribution *distribution, double from, double to) {
    return share_under(distribution, to) - share_under(distribution, from);
}

static void fill(Canvas *canvas, Box box, double grow, double radius, Rgb color) {
    canvas_fill_rounded(canvas, (Point){box.x - grow, box.y - grow},
                        (Point){box.x + box.width + grow, box.y + box.height + grow}, radius + grow,
                        color, 1);
}

static TextStyle small_text(const Board *board, Align align) {
    return (TextStyle){11.5 * board->scale, board->theme->faint_text, align};
}

static void draw_chip(const Board *board, Canvas *canvas, Box box, const Swatch *swatch) {
    double radius = 4 * board->scale;
    fill(canvas, box, pixels(board, 1), radius, board->theme->rule);
    fill(canvas, box, 0, radius, swatch->color);
    if (!swatch->automatic)
        return;
    TextStyle style = {10 * board->scale, rgb_ink_on(swatch->color), ALIGN_CENTRE, true};
    typeface_draw(board->typeface, canvas,
                  (Point){box.x + box.width / 2.0, box.y + box.height / 2.0}, &style, "A");
}

static void draw_grid(const Board *board, Canvas *canvas) {
    const ColorEdit *edit = board->edit;
    const Theme *theme = board->theme;
    for (size_t i = 0; i < edit->swatch_count; i++) {
        const Swatch *swatch = &edit->swatches[i];
        if (!is_in_sight(board, i))
            continue;
        Box cell = swatch_box(board, i);
        bool selected = i == edit->place.swatch;
        if (selected) {
            fill(canvas, cell, 0, 6 * board->scale, theme->accent);
            fill(canvas, cell, -pixels(board, 1), 6 * board->scale, theme->panel);
        }
        int inset = pixels(board, 6), side = cell.height - 2 * inset;
        draw_chip(board, canvas, (Box){cell.x + inset, cell.y + inset, side, side}, swatch);
        TextStyle style = {13 * board->scale,
                           selected || swatch->kind != SWATCH_CYCLE ? theme->text
                                                                    : theme->faint_text,
                           .most_width = GREATER(cell.width - side - 3 * inset, 1)};
        Point at = {cell.x + side + 2.3 * inset, cell.y + cell.height / 2.0};
        typeface_draw(board->typeface, canvas, at, &style, swatch->name);
    }
    double rows = (double)row_count(board), seen = (double)rows_in_sight(board);
    double margin = pixels(board, GRID_MARGIN), each = (board->height - 2 * margin) / rows;
    Box thumb = {board->width - pixels(board, 6), (int)(margin + each * (double)board->first_row),
                 pixels(board, 3), (int)(each * seen)};
    if (seen < rows)
        fill(canvas, thumb, 0, 1.5 * board->scale, theme->faint_text);
}

/* The top of the range belongs to the range. */
static double edge_value(const Scale *scale, double position) {
    return scale_value(scale, position) * (position == 1 ? 1 + 1e-9 : 1);
}

static double bar_share(const ColorEdit *edit, size_t side, int bar, int count) {
    return share_between(&edit->distributions[side], edge_value(&edit->scale, (double)bar / count),
                         edge_value(&edit->scale, (bar + 1.0) / count));
}

static size_t side_count_of(const ColorEdit *edit) {
    return edit->other ? 2 : 1;
}

/* The space for one side's bars. In a comparison the left side's is above the right's. */
static Box histogram_box(const Board *board, size_t side) {
    Box ramp = ramp_box(board);
    int top = plot_top(board), each = (ramp.y - top) / (int)side_count_of(board->edit);
    return (Box){ramp.x, top + (int)side * each, ramp.width, each - pixels(board, 4)};
}

static void draw_histogram(const Board *board, Canvas *canvas, size_t side) {
    const ColorEdit *edit = board->edit;
    Box box = histogram_box(board, side);
    int count = GREATER(box.width / pixels(board, BAR_PITCH), 1), gap = pixels(board, 1);
    int floor = box.y + box.height;
    double most = 0;
    for (int i = 0; i < count; i++)
        most = fmax(most, bar_share(edit, side, i, count));
    for (int i = 0; i < count && box.height > 0; i++) {
        double share = bar_share(edit, side, i, count);
        if (share <= 1e-12)
            continue;
        /* The root keeps rare values in sight, and the highest are often the rarest. */
        int height = GREATER((int)lround(sqrt(share / most) * box.height), 2 * gap);
        int left = box.x + i * box.width / count, right = box.x + (i + 1) * box.width / count;
        canvas_fill_box(canvas, (Box){left, floor - height, right - left - gap, height},
                        colormap_color_at(&edit->map, (i + 0.5) / count), 0.85);
    }
    if (!edit->other || box.height <= 0)
        return;
    canvas_fill_box(canvas, (Box){box.x, floor, box.width, gap}, board->theme->rule, 1);
    TextStyle style = small_text(board, ALIGN_RIGHT); /* the highest values are the rarest */
    style.color = board->theme->text;
    typeface_draw(board->typeface, canvas, (Point){box.x + box.width, box.y + style.size / 2},
                  &style, side == 0 ? "Left" : "Right");
}

static void describe_peak(const ColorEdit *edit, char *text, size_t size) {
    const Parameter *parameter = parameter_get(edit->place.parameter);
    double left = edit->distributions[0].most, right = edit->distributions[1].most;
    if (edit->other && fmax(left, right) > 0)
        text_append(text, size, "peak: left %s, right %s", value_brief(parameter->type, left).text,
                    value_brief(parameter->type, right).text);
    else if (left > 0)
        text_append(text, size, "peak %s", value_brief(parameter->type, left).text);
    else if (edit->index && !index_can_answer(edit->index, parameter->id))
        text_append(text, size, "pairs not indexed yet");
    else
        text_append(text, size, edit->index ? "always zero" : "no trace");
}

static void draw_caption(const Board *board, Canvas *canvas) {
    const ParameterWords *words = parameter_words(board->edit->place.parameter);
    char peak[128] = "";
    describe_peak(board->edit, peak, sizeof peak);
    TextStyle right = small_text(board, ALIGN_RIGHT), left = small_text(board, ALIGN_LEFT);
    TextStyle name = {13 * board->scale, board->theme->text, .bold = true};
    Point at = {pixels(board, MARGIN), pixels(board, CAPTION_Y)};
    Point end = {board->width - at.x, at.y + 0.5 * board->scale};
    end.x -= typeface_draw(board->typeface, canvas, end, &right, peak);
    at.x += typeface_draw(board->typeface, canvas, at, &name, words->title) + pixels(board, 8);
    left.most_width = fmax(end.x - at.x - pixels(board, 8), 1);
    typeface_draw(board->typeface, canvas, (Point){at.x, end.y}, &left, words->detail);
    if (board->edit->other)
        return;
    left.most_width = board->width - 2 * pixels(board, MARGIN);
    left.color = rgb_blend(board->theme->background, left.color, 200);
    typeface_draw(board->typeface, canvas, (Point){pixels(board, MARGIN), pixels(board, HINT_Y)},
                  &left, "Click the ramp to add a stop, and drag to move one. F1 lists the keys.");
}

/* An automatic range leaves the top of the ramp to worse traces than this. */
static void draw_unreached(const Board *board, Canvas *canvas) {
    Box ramp = ramp_box(board);
    int from = (int)lround(board->edit->reach * ramp.width), top = plot_top(board);
    Box box = {ramp.x + from, top, ramp.width - from, ramp.y - pixels(board, 4) - top};
    if (box.width <= 0 || box.height <= 0)
        return;
    canvas_fill_box(canvas, box, board->theme->panel, 1);
    TextStyle style = small_text(board, ALIGN_CENTRE);
    if (typeface_width(board->typeface, &style, "not reached") < box.width)
        typeface_draw(board->typeface, canvas,
                      (Point){box.x + box.width / 2.0, box.y + box.height / 2.0}, &style,
                      "not reached");
}

/* A little picture in the theme that is being edited, under its swatches. */
static void draw_theme_sample(const Board *board, Canvas *canvas) {
    static const double heights[] = {0.3, 0.5, 0.4, 0.75, 1, 0.85, 0.55, 0.65, 0.35, 0.2};
    const Scheme *scheme = color_edit_scheme(board->edit);
    const Theme *theme = scheme_theme(scheme);
    Box last = swatch_box(board, board->edit->swatch_count - 1);
    int margin = pixels(board, MARGIN + 2), top = last.y + last.height + margin;
    Box page = {margin, top, board->width - 2 * margin, board->height - margin - top};
    Box plot = {page.x + margin, top + 3 * margin, page.width - 2 * margin,
                page.height - 4 * margin};
    if (plot.height < 3 * margin)
        return;
    fill(canvas, page, pixels(board, 1), 4 * board->scale, board->theme->rule);
    fill(canvas, page, 0, 4 * board->scale, theme->background);
    fill(canvas, plot, 0, 6 * board->scale, theme->panel);
    TextStyle title = {15 * board->scale, theme->text, .bold = true};
    TextStyle faint = {12 * board->scale, theme->faint_text};
    Point at = {plot.x, top + 1.5 * margin};
    at.x += typeface_draw(board->typeface, canvas, at, &title, "A sample") + margin;
    typeface_draw(board->typeface, canvas, at, &faint,
                  "with a caption, bars, an axis and a cursor");
    int pitch = (plot.width - 2 * margin) / (int)COUNT_OF(heights);
    int left = plot.x + margin, floor = plot.y + plot.height - margin;
    for (int i = 0; i < (int)COUNT_OF(heights); i++) {
        int height = (int)(heights[i] * (plot.height - 2 * margin));
        canvas_fill_box(
            canvas, (Box){left + i * pitch + margin / 2, floor - height, pitch - margin, height},
            colormap_color_at(scheme_type_map(scheme, TYPE_COUNT), heights[i]), 1);
    }
    canvas_fill_box(canvas, (Box){left, floor, plot.width - 2 * margin, pixels(board, 2)},
                    theme->rule, 1);
    canvas_fill_box(canvas, (Box){left + 7 * pitch, plot.y, pixels(board, 2), plot.height},
                    theme->accent, 1);
}

static void draw_axis(const Board *board, Canvas *canvas) {
    const ColorEdit *edit = board->edit;
    const Parameter *parameter = parameter_get(edit->place.parameter);
    Box ramp = ramp_box(board);
    TextStyle style = small_text(board, ALIGN_CENTRE);
    Ticks ticks = axis_ticks(board);
    double free_from = ramp.x - pixels(board, RAMP_GAP);
    double free_to = ramp.x + ramp.width + pixels(board, RAMP_GAP);
    for (size_t i = 0; i < ticks.count; i++) {
        ShortText text = value_brief(parameter->type, ticks.values[i]);
        double x = ramp.x + scale_position(&edit->scale, ticks.values[i]) * (ramp.width - 1);
        double half = typeface_width(board->typeface, &style, text.text) / 2;
        double middle = CLAMPED(x, ramp.x - pixels(board, RAMP_GAP) + half, free_to - half);
        if (middle - half < free_from - 0.5)
            continue;
        int y = ramp.y + ramp.height;
        canvas_fill_box(canvas, (Box){(int)lround(x), y, pixels(board, 1), pixels(board, 5)},
                        style.color, 0.8);
        typeface_draw(board->typeface, canvas, (Point){middle, y + pixels(board, 14)}, &style,
                      text.text);
        free_from = middle + half + pixels(board, 6);
    }
}

static void draw_stop(const Board *board, Canvas *canvas, size_t swatch) {
    Point centre = board_swatch_centre(board, swatch);
    double radius = HANDLE * board->scale, ring = 2 * board->scale;
    const Theme *theme = board->theme;
    if (swatch == board->edit->place.swatch) {
        canvas_fill_disc(canvas, centre, radius + 2.5 * ring, theme->background, 1);
        canvas_fill_disc(canvas, centre, radius + 2 * ring, theme->accent, 1);
    }
    canvas_fill_disc(canvas, centre, radius + 0.75 * ring, theme->background, 0.85);
    canvas_fill_disc(canvas, centre, radius, theme->text, 1);
    canvas_fill_disc(canvas, centre, radius - ring, board->edit->swatches[swatch].color, 1);
}

/* The share of one side's values that the swatch for zero, below or above colours. */
static double share_outside(const ColorEdit *edit, size_t side, SwatchKind kind) {
    const Distribution *values = &edit->distributions[side];
    if (kind == SWATCH_ZERO)
        return values->zero_share;
    double share = kind == SWATCH_BELOW
                       ? share_between(values, 0, edit->scale.low)
                       : share_between(values, edge_value(&edit->scale, 1), INFINITY);
    return share * (1 - values->zero_share);
}

/* Draws the swatch for zero, below or above, and over it the share of all values that it
 * colours. */
static void draw_side_swatch(const Board *board, Canvas *canvas, size_t position) {
    const ColorEdit *edit = board->edit;
    const Swatch *swatch = &edit->swatches[position];
    Box box = swatch_box(board, position);
    if (position == edit->place.swatch) {
        fill(canvas, box, pixels(board, 4), 4 * board->scale, board->theme->accent);
        fill(canvas, box, pixels(board, 2), 4 * board->scale, board->theme->background);
    }
    draw_chip(board, canvas, box, swatch);
    TextStyle style = small_text(board, ALIGN_CENTRE);
    Point at = {box.x + box.width / 2.0, box.y + box.height + pixels(board, 14)};
    typeface_draw(board->typeface, canvas, at, &style, swatch->name);
    for (size_t side = 0; side < side_count_of(edit); side++) {
        double share = share_outside(edit, side, swatch->kind);
        Box bars = histogram_box(board, side);
        at.y = bars.y + bars.height - pixels(board, 9);
        ShortText text = value_brief(TYPE_FRACTION, round(share * 100) / 100);
        const char *rounded = share < 0.01 ? "<1%" : share > 0.99 && share < 1 ? ">99%" : text.text;
        if (share > 1e-12)
            typeface_draw(board->typeface, canvas, at, &style, rounded);
    }
}

void board_draw(const Board *board, Canvas *canvas) {
    const ColorEdit *edit = board->edit;
    if (edit->place.scope == SCOPE_THEME)
        draw_theme_sample(board, canvas);
    if (!color_edit_has_ramp(edit)) {
        draw_grid(board, canvas);
        return;
    }
    draw_caption(board, canvas);
    draw_unreached(board, canvas);
    for (size_t side = 0; side < side_count_of(edit); side++)
        draw_histogram(board, canvas, side);
    Box ramp = ramp_box(board);
    for (int x = 0; x < ramp.width; x++)
        canvas_fill_box(canvas, (Box){ramp.x + x, ramp.y, 1, ramp.height},
                        colormap_color_at(&edit->map, (x + 0.5) / ramp.width), 1);
    draw_axis(board, canvas);
    for (size_t i = 0; i < edit->swatch_count; i++)
        (edit->swatches[i].kind == SWATCH_STOP ? draw_stop : draw_side_swatch)(board, canvas, i);
    if (color_edit_selected(edit)->kind == SWATCH_STOP)
        draw_stop(board, canvas, edit->place.swatch);
}

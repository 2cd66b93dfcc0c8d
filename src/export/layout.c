#include "export/layout.h"

#include "compose/banner.h"

#include <math.h>

enum { MOST_DOUBLINGS = 4 };

#define POINTS_A_MILLIMETRE (72 / 25.4)
#define POINTS_A_PIXEL 0.75 /* as in CSS */
#define SLIDE_WIDTH 960.0   /* points: the usual wide slide, of 13 1/3 inches */
#define DEFAULT_TEXT_SIZE 8.0

/* Pixels at scale 1. */
enum {
    TEXT_SIZE = 12, /* of captions and legends */
    NARROWEST_FIGURE = 160,
    NARROWEST_SIDE = 300,
    NARROWEST_TILE = 230,
    TALLEST_TILE = 340,
    STRIP_HEIGHT = 170,
    CAPTION_HEIGHT = 30,
};

/* Halving stops before text would be smaller than this scale. On paper it is higher, so that the
 * thinnest line is a third of a point or less beside text of 8 points. */
#define LEAST_HALVED_SCALE 0.8
#define LEAST_HALVED_SCALE_ON_PAPER 1.5
#define LEAST_READABLE_SCALE 0.4

static int doublings_for(double scale, double least) {
    int doublings = 0;
    while (doublings < MOST_DOUBLINGS && ldexp(scale, -doublings - 1) >= least)
        doublings++;
    return doublings;
}

static PictureLayout for_screen(const Settings *settings) {
    double growth = fmin(settings->width / 1280.0, settings->height / 800.0);
    return (PictureLayout){
        settings->width, settings->height,
        doublings_for(growth * fmin(settings->text_scale, 1), LEAST_HALVED_SCALE),
        .points = POINTS_A_PIXEL};
}

/* The height at which the views of one side are easy to read. Lengths are pixels at scale 1. */
static double views_height(const Frame *frame, double width) {
    size_t strips = 0;
    for (size_t i = 0; i < frame->view_count; i++)
        strips += (frame->views[i].kind->uses & VIEW_USES_TIME_AXIS) != 0;
    double others = (double)(frame->view_count - strips);
    double across = fmax(1, fmin(others, floor(width / NARROWEST_TILE)));
    double tile =
        fmin((frame->stacked ? 0.6 : 0.8) * width / across, TALLEST_TILE) + CAPTION_HEIGHT;
    return ceil(others / across) * tile + (double)strips * (STRIP_HEIGHT + CAPTION_HEIGHT) +
           (frame->versus.sampler ? BANNER_HEIGHT : 0);
}

static double needed_height(Composer *composer, const Frame *shown, const PictureLayout *layout) {
    Frame frame = *shown;
    frame.scale = layout->scale;
    frame.stacked = layout->stacked;
    int width = layout->width >> layout->doublings;
    double sides = frame.versus.sampler ? 2 : 1;
    double views = layout->stacked ? sides * views_height(&frame, width / layout->scale)
                                   : views_height(&frame, width / layout->scale / sides);
    return composer_border_height(composer, &frame, width) + views * layout->scale;
}

/* `width` and `text` are in points. `least` is the scale at which halving stops. */
static bool fit_text(double width, double text, double least, bool is_vector, PictureLayout *layout,
                     Error *error) {
    double span = width / text * TEXT_SIZE; /* the width in pixels at scale 1 */
    if (span < NARROWEST_FIGURE)
        return FAIL_USAGE(error, "text of %spt needs a figure that is at least %.0fmm wide",
                          number_exact(text).text,
                          ceil(text * NARROWEST_FIGURE / TEXT_SIZE / POINTS_A_MILLIMETRE));
    if (is_vector)
        layout->width = (int)fmin(fmax(layout->width, least * span), CANVAS_MOST_SIDE);
    if (layout->width / span < LEAST_READABLE_SCALE)
        return FAIL_USAGE(
            error,
            "text of %spt is unreadable at this size; make the picture %.0f pixels wide or more",
            number_exact(text).text, ceil(span));
    layout->doublings = doublings_for(layout->width / span, least);
    if (is_vector)
        layout->width = layout->width >> layout->doublings << layout->doublings;
    layout->scale = ldexp(layout->width / span, -layout->doublings);
    layout->points = width / layout->width;
    return true;
}

bool picture_layout_plan(const Settings *settings, bool is_vector, Composer *composer,
                         const Frame *frame, PictureLayout *layout, Error *error) {
    const FigureOptions *figure = &settings->figure;
    bool sized = figure->width > 0 || figure->height > 0;
    *layout = for_screen(settings);
    if (!sized && figure->text_size == 0)
        return true;
    double proportion = (double)settings->height / settings->width;
    double width = !sized              ? SLIDE_WIDTH
                   : figure->width > 0 ? figure->width * POINTS_A_MILLIMETRE
                                       : figure->height * POINTS_A_MILLIMETRE / proportion;
    if (!fit_text(width, figure->text_size > 0 ? figure->text_size : DEFAULT_TEXT_SIZE,
                  sized ? LEAST_HALVED_SCALE_ON_PAPER : LEAST_HALVED_SCALE, is_vector, layout,
                  error))
        return false;
    layout->on_paper = true;
    double across = ldexp(layout->width, -layout->doublings), down = across * proportion;
    if (figure->height > 0)
        down = across * figure->height * POINTS_A_MILLIMETRE / width;
    bool may_be_tall = sized && (figure->height == 0 || down > across);
    layout->stacked =
        frame->versus.sampler && may_be_tall && across / layout->scale < 2 * NARROWEST_SIDE;
    if (sized && figure->height == 0)
        down = needed_height(composer, frame, layout);
    double height = ldexp(fmax(round(down), 1), layout->doublings);
    if (height > CANVAS_MOST_SIDE)
        return FAIL_USAGE(error, "the figure would be %.0f pixels high, and the limit is %d",
                          height, CANVAS_MOST_SIDE);
    if (sized || is_vector)
        layout->height = (int)height;
    return true;
}

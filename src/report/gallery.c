#include "report/gallery.h"

#include "base/minmax.h"
#include "compose/names.h"
#include "report/html.h"
#include "report/network_words.h"
#include "views/table.h"

enum { MOST_MOMENTS_DRAWN = 3, MOST_PICTURES = MOST_MOMENTS_DRAWN + 2, CAPTION_SIZE = 400 };

/* The page is white and may be printed, so light colours replace the default ones. */
static Scheme *choose_scheme(const Settings *settings, Error *error) {
    const Scheme *given = settings->scheme;
    Scheme *usual = scheme_load(NULL, error);
    if (!usual)
        return NULL;
    bool use_light = !settings->scheme_is_chosen && scheme_equal(given, usual);
    scheme_free(usual);
    return use_light ? scheme_load("light", error) : scheme_copy(given, error);
}

bool gallery_open(Gallery *gallery, Error *error) {
    gallery->scheme = choose_scheme(gallery->settings, error);
    gallery->sampler = gallery->scheme ? sampler_new(gallery->analyses->index, error) : NULL;
    gallery->composer = gallery->sampler ? composer_new(error) : NULL;
    return gallery->composer != NULL;
}

void gallery_close(Gallery *gallery) {
    composer_free(gallery->composer);
    sampler_free(gallery->sampler);
    scheme_free(gallery->scheme);
}

Rgb gallery_activity_color(const Gallery *gallery, Activity activity) {
    const ColorMap *map = scheme_map(gallery->scheme, PARAM_NODE_ACTIVITY);
    Rgb color;
    return colormap_find_category(map, activity_names[activity], &color) ? color : map->zero;
}

/* `frame` has the views, and may have a selection and a path. The window is the run's span. */
static bool draw(Gallery *gallery, Frame frame, Nanos time, const char *caption, Error *error) {
    const Settings *settings = gallery->settings;
    Nanos whole_run = GREATER(run_span_length(&gallery->analyses->waits.span), 1);
    frame.sampler = gallery->sampler;
    SideNames names = side_names(&settings->figure, gallery->title, NULL);
    frame.title = names.sides[0];
    frame.scheme = gallery->scheme;
    frame.text_scale = settings->text_scale;
    frame.range = gallery->analyses->waits.span.range;
    Canvas canvas = {0};
    bool ok = progress_step(gallery->progress, "Drawing", gallery->drawn++, MOST_PICTURES, error) &&
              sampler_seek(frame.sampler, time, whole_run, error) &&
              canvas_create(&canvas, settings->width, settings->height, error) &&
              composer_paint(gallery->composer, &frame, &canvas, error) &&
              html_figure(gallery->page, &canvas, caption, error);
    canvas_destroy(&canvas);
    return ok;
}

static bool find_view(const char *name, ViewSpec *view, Error *error) {
    const ViewKind *kind = view_kind_find(span_of(name), error);
    *view = view_spec_default(kind);
    return kind != NULL;
}

/* The first network view of the settings. */
static ViewSpec network_view(const Gallery *gallery, ParameterId node, ParameterId channel) {
    const Settings *settings = gallery->settings;
    ViewSpec view = view_spec_automatic();
    for (size_t i = settings->view_count; i-- > 0;)
        if (settings->views[i].kind->network)
            view = settings->views[i];
    views_follow_network(&view, 1, &gallery->analyses->model->placement);
    view.node = node;
    view.channel = channel;
    return view;
}

bool gallery_timeline(Gallery *gallery, Error *error) {
    const Analyses *analyses = gallery->analyses;
    ViewSpec view;
    return find_view("timeline", &view, error) &&
           draw(gallery, (Frame){.views = &view, .view_count = 1, .path = &analyses->waits.path},
                analyses->waits.span.range.to,
                "What each rank did, from left to right, with the critical path drawn over it.",
                error);
}

/* The time at which the trace opens may fall just after a burst, when nothing is in flight. */
static bool draw_busy_moment(Gallery *gallery, Frame frame, Error *error) {
    const Table *channels = &gallery->analyses->top.tables[TOP_CHANNELS];
    if (gallery->analyses->top.totals.peak == 0)
        return true;
    const Flight *flights;
    size_t count;
    Nanos time = index_busiest_time(gallery->analyses->index);
    if (!sampler_seek(gallery->sampler, time, 1, error) ||
        !sampler_flights(gallery->sampler, &flights, &count, error))
        return false;
    return draw(gallery, frame, count > 0 ? time : channels->links[0].time,
                "A moment with traffic. No channel has more than one message in flight, now or at "
                "any other time.",
                error);
}

bool gallery_moments(Gallery *gallery, Error *error) {
    const Table *moments = &gallery->analyses->top.tables[TOP_MOMENTS];
    const Network *network = gallery->analyses->model->placement.network;
    ViewSpec view = network_view(gallery, PARAM_NODE_ACTIVITY, PARAM_CHANNEL_MESSAGES);
    Frame frame = {.views = &view, .view_count = 1};
    if (moments->row_count == 0)
        return draw_busy_moment(gallery, frame, error);
    for (size_t i = 0; i < LESSER(moments->row_count, MOST_MOMENTS_DRAWN); i++) {
        char caption[CAPTION_SIZE] = "";
        text_append(
            caption, sizeof caption,
            "Moment %zu, at %s: %s messages are in flight on the marked channel, from %s to %s.",
            i + 1, nanos_brief(moments->links[i].time).text,
            number_grouped((uint64_t)table_get(moments, i, "in_flight").whole).text,
            words_of_vertex(network, (VertexId)table_get(moments, i, "from").whole).text,
            words_of_vertex(network, (VertexId)table_get(moments, i, "to").whole).text);
        frame.selection = moments->links[i].target;
        if (!draw(gallery, frame, moments->links[i].time, caption, error))
            return false;
    }
    return true;
}

bool gallery_totals(Gallery *gallery, Error *error) {
    const Analyses *analyses = gallery->analyses;
    ViewSpec views[2] = {network_view(gallery, PARAM_NODE_WAIT_TIME, PARAM_CHANNEL_LOAD)};
    if (analyses->top.tables[TOP_PAIRS].row_count == 0)
        return true;
    if (!find_view("matrix", &views[1], error))
        return false;
    if (analyses->top.totals.bytes == 0)
        views[1].pair = PARAM_PAIR_TOTAL_MESSAGES;
    return draw(gallery, (Frame){.views = views, .view_count = 2}, analyses->waits.span.range.to,
                "The whole run: the mean number of messages in flight on each channel and the wait "
                "time of each node, and beside them who sent how much to whom.",
                error);
}

/* The status line: the clock and the model's assumptions, or the background job with a Cancel
 * button. */
#include "ui/panels/panels.h"

#include "base/minmax.h"
#include "inspect/inspect.h"
#include "ui/controllers/follower.h"
#include "ui/controllers/playback.h"
#include "ui/dialogs/dialogs.h"
#include "ui/sides.h"
#include "ui/widgets/surface.h"

#include <string.h>

enum { HEIGHT = 34, MARGIN = 20, GAP = 22, PROGRESS_WIDTH = 220 };

typedef struct {
    App *app;
    Surface *surface;
    Box link; /* the button: Cancel during a job, otherwise the health report */
    bool hovered;
} StatusLine;

/* Writes from left to right, up to `end`. */
typedef struct {
    const Skin *skin;
    Canvas *canvas;
    double x, end;
} LineWriter;

static void write_text(LineWriter *writer, Rgb color, const char *text, double gap) {
    TextStyle style = skin_text(writer->skin, color);
    style.most_width = writer->end - writer->x;
    if (*text && style.most_width > 3 * style.size)
        writer->x += typeface_draw(writer->skin->typeface, writer->canvas,
                                   (Point){writer->x, writer->canvas->height / 2.0}, &style, text) +
                     gap * writer->skin->scale;
}

static void write_link(StatusLine *status, LineWriter *writer, Rgb color, const char *text) {
    const Skin *skin = writer->skin;
    TextStyle style = skin_text(skin, color);
    int padding = skin_pixels(skin, 9), inset = skin_pixels(skin, 5);
    int width = (int)typeface_width(skin->typeface, &style, text) + 2 * padding;
    Box box = {(int)writer->end + padding - width, 0, width, writer->canvas->height};
    canvas_fill_rounded(writer->canvas, (Point){box.x, inset},
                        (Point){box.x + width, box.height - inset}, inset,
                        status->hovered ? skin->control_hot : skin->control, 1);
    typeface_draw(skin->typeface, writer->canvas, (Point){box.x + padding, box.height / 2.0},
                  &style, text);
    status->link = box;
    writer->end = box.x - 12 * skin->scale;
}

static void write_job(StatusLine *status, LineWriter *writer, JobProgress job) {
    const Skin *skin = writer->skin;
    write_link(status, writer, skin->theme.text, "Cancel (Esc)");
    double width = PROGRESS_WIDTH * skin->scale, radius = 3 * skin->scale;
    Point corner = {writer->end - width, writer->canvas->height / 2.0 - radius};
    double done = 2 * radius + (width - 2 * radius) * CLAMPED(job.fraction, 0, 1);
    canvas_fill_rounded(writer->canvas, corner, (Point){corner.x + width, corner.y + 2 * radius},
                        radius, skin->control, 1);
    canvas_fill_rounded(writer->canvas, corner, (Point){corner.x + done, corner.y + 2 * radius},
                        radius, skin->theme.accent, 1);
    writer->end = corner.x - 12 * skin->scale;
    write_text(writer, skin->theme.text, job.title, 8);
    if (strcmp(job.stage, job.title) != 0)
        write_text(writer, skin->theme.faint_text, job.stage, GAP);
}

static void write_health(StatusLine *status, LineWriter *writer) {
    const App *app = status->app;
    size_t counts[2] = {0, 0};
    for (size_t i = 0; i < side_count(app); i++)
        counts[i] = health_warning_count(&trace_info(index_trace(side_index(app, i)))->health);
    bool two_traces = side_count(app) > 1 && app->second.versus->trace;
    size_t warnings = counts[0] + (two_traces ? counts[1] : 0);
    char text[64] = "";
    text_append(text, sizeof text, "%zu warning%s%s", warnings, number_plural(warnings),
                two_traces && !(counts[0] && counts[1]) ? side_phrase(app, counts[1] > 0) : "");
    write_link(status, writer, warnings ? writer->skin->warning : writer->skin->theme.faint_text,
               warnings ? text : "No warnings");
}

static void write_live(const App *app, LineWriter *writer) {
    const Skin *skin = writer->skin;
    if (!*follower_status(app))
        return;
    double radius = 4.5 * skin->scale;
    bool present = playback_is_at_present(app);
    canvas_fill_disc(writer->canvas, (Point){writer->x + radius, writer->canvas->height / 2.0},
                     radius, present ? skin->warning : skin->theme.faint_text, 1);
    writer->x += 3.5 * radius;
    write_text(writer, present ? skin->warning : skin->theme.text, follower_status(app), GAP);
}

static void write_clock(const App *app, LineWriter *writer) {
    const Sequencer *sequencer = &app->sequencer;
    Nanos whole = sequencer->whole.to,
          step = GREATER(LESSER(sequencer->speed / 100, whole / 1000), 1);
    char text[64] = "";
    text_append(text, sizeof text, "of %s", nanos_brief(whole).text);
    /* Reserve the width of the longest time, so that the text after it does not move. */
    TextStyle style = skin_text(writer->skin, 0);
    Typeface *typeface = writer->skin->typeface;
    ShortText now = nanos_clock(sequencer->time, whole, step);
    writer->x += typeface_width(typeface, &style, nanos_clock(whole, whole, step).text) -
                 typeface_width(typeface, &style, now.text);
    write_text(writer, writer->skin->theme.text, now.text, 5);
    write_text(writer, writer->skin->theme.faint_text, text, GAP);
}

typedef struct {
    char text[256];
} ModelFact;

static ModelFact network_fact(const Index *index) {
    const Model *model = index_model(index);
    const Network *network = model->placement.network;
    ModelFact fact = {""};
    /* The title of a network with switches already gives its size. */
    uint32_t count = network->switch_count ? model->placement.rank_count : network->node_count;
    text_append(fact.text, sizeof fact.text, "%s %s%s, %s", number_grouped(count).text,
                network->switch_count ? "rank" : "node", number_plural(count),
                model_network_title(model).text);
    return fact;
}

static ModelFact inferred_fact(const Index *index) {
    ModelFact fact = {""};
    model_describe_inferences(index_model(index), trace_info(index_trace(index)), fact.text,
                              sizeof fact.text);
    return fact;
}

static ModelFact filtered_fact(const Index *index) {
    const Model *model = index_model(index);
    return model->filter || model->cut ? (ModelFact){"filtered"} : (ModelFact){""};
}

static ModelFact filter_warning_fact(const Index *index) {
    ModelFact fact = {""};
    text_append(fact.text, sizeof fact.text, "%s", filter_warning(index_model(index)->filter).text);
    return fact;
}

static ModelFact hidden_fact(const Index *index) {
    ModelFact fact = {""};
    double hidden = inspect_hidden_share(index);
    if (hidden > 0)
        text_append(fact.text, sizeof fact.text, "collectives hide %s of the time",
                    value_brief(TYPE_FRACTION, hidden).text);
    return fact;
}

/* A fact that holds for both sides of a comparison is written once, and any other with its side. */
static void write_fact(const App *app, LineWriter *writer, Rgb color,
                       ModelFact (*fact_of)(const Index *index)) {
    ModelFact facts[2] = {fact_of(app_index(app)), fact_of(side_index(app, side_count(app) - 1))};
    bool same = strcmp(facts[0].text, facts[1].text) == 0;
    for (size_t i = 0; i < (same ? 1 : 2); i++) {
        if (!same && facts[i].text[0])
            write_text(writer, color, i == 0 ? "left:" : "right:", 4);
        write_text(writer, color, facts[i].text, GAP);
    }
}

static void write_model(const App *app, LineWriter *writer) {
    Rgb faint = writer->skin->theme.faint_text, warning = writer->skin->warning;
    write_fact(app, writer, faint, network_fact);
    write_fact(app, writer, faint, inferred_fact);
    write_fact(app, writer, warning, filtered_fact);
    write_fact(app, writer, warning, filter_warning_fact);
    write_fact(app, writer, faint, hidden_fact);
}

static void paint(void *context, Canvas *canvas) {
    StatusLine *status = context;
    const App *app = status->app;
    const Skin *skin = &app->skin;
    LineWriter writer = {skin, canvas, MARGIN * skin->scale, canvas->width - MARGIN * skin->scale};
    JobProgress job = worker_progress(app->worker);
    canvas_clear(canvas, skin->theme.panel);
    status->link = (Box){0};
    if (job.title) {
        write_job(status, &writer, job);
    } else if (app->replay) {
        write_health(status, &writer);
        write_live(app, &writer);
        write_clock(app, &writer);
        if (app->notice[0])
            write_text(&writer, skin->theme.accent, app->notice, GAP);
        write_model(app, &writer);
    }
}

static void point(void *context, const Pointer *pointer) {
    StatusLine *status = context;
    App *app = status->app;
    bool hovered =
        pointer->action != POINTER_LEAVE && box_holds(status->link, pointer->x, pointer->y);
    if (hovered != status->hovered) {
        status->hovered = hovered;
        surface_redraw(status->surface);
    }
    if (!hovered || pointer->action != POINTER_CLICK)
        return;
    if (app_is_busy(app))
        worker_cancel(app->worker);
    else if (app->replay)
        health_dialog_show(app);
}

Widget status_new(Widget parent) {
    StatusLine *status = widget_state(parent, sizeof *status, NULL);
    status->app = app_of(parent);
    status->surface =
        surface_new(parent, "status", 100, HEIGHT, (SurfaceClient){paint, point, status});
    app_redraw_on(status->surface, CHANGED_TRACE | CHANGED_TIME | CHANGED_PLAY | CHANGED_JOB);
    return surface_widget(status->surface);
}

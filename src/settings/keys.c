#include "settings/keys.h"

#include "base/memory.h"
#include "base/storage/protected.h"
#include "network/topology.h"
#include "text/choice.h"
#include "text/notation.h"
#include "views/table.h"

#include <stdlib.h>
#include <string.h>

static const char *const clock_words[] = {"auto", "none"};
static const char *const model_words[] = {"trace", "model"};
static const char *const order_words[] = {[ORDER_NATURAL] = "natural", [ORDER_GRAY] = "gray"};
static const char *const label_words[] = {
    [LABELS_DECIMAL] = "decimal", [LABELS_BINARY] = "binary", [LABELS_NONE] = "none"};

/* "torus", or "torus:node=queue:labels=binary". */
static bool parse_view(Span text, ViewSpec *view, Error *error) {
    Span part = {0};
    span_next_field(&text, ':', &part);
    const ViewKind *kind = view_kind_find(part, error);
    if (!kind)
        return false;
    *view = view_spec_default(kind);
    while (span_next_field(&text, ':', &part)) {
        char name[128] = "";
        text_append(name, sizeof name, "%.*s", SPAN_SHOWN(part));
        char *value = strchr(name, '=');
        if (!value)
            return FAIL_USAGE(error, "expected key=value after '%s:', not '%s'", kind->name, name);
        *value++ = '\0';
        if (!settings_set_view(view, name, value, error))
            return false;
    }
    return true;
}

static bool parse_views(void *field, const char *value, Error *error) {
    Settings *settings = field;
    Settings parsed = {0};
    Span rest = span_of(value);
    if (!value[0] && !settings_add_view(&parsed, view_spec_automatic(), error))
        return false;
    for (Span item; value[0] && span_next_field(&rest, ',', &item);) {
        ViewSpec view;
        if (!parse_view(item, &view, error) || !settings_add_view(&parsed, view, error)) {
            free(parsed.views);
            return false;
        }
    }
    free(settings->views);
    settings->views = parsed.views;
    settings->view_count = parsed.view_count;
    settings->view_capacity = parsed.view_capacity;
    return true;
}

static bool is_given(const char *value) {
    return value[0] != '\0';
}

#define TYPE(parse, format) (&(const FieldType){parse, format})
#define WORDS(words, type) (&(const FieldType){NULL, NULL, words, COUNT_OF(words), sizeof(type)})
#define IN_SETTINGS(field) offsetof(Settings, field)
#define IN_VIEW(field) offsetof(ViewSpec, field)

/* clang-format off */
static const Setting table[] = {
    {{"clock", "auto|none", "repair clocks that disagree, or leave them", SETTINGS_READING},
     "auto", WORDS(clock_words, bool), IN_SETTINGS(keep_clocks)},
    {{"lenient", NULL, "skip and count bad records", SETTINGS_READING},
     "no", TYPE(value_parse_flag, value_format_flag), IN_SETTINGS(lenient)},
    {{"describe", "FILE", "read the input by this trace description", SETTINGS_READING},
     "", TYPE(value_parse_text, value_format_text), IN_SETTINGS(description), .is_path = is_given},

    {{"topology", "SPEC", "hypercube[:D], torus:AxB, mesh:AxB, switch, fattree:.., dragonfly:.. or a file", SETTINGS_MODEL},
     "", TYPE(value_parse_text, value_format_text), IN_SETTINGS(model.topology), .is_path = topology_is_path},
    {{"routes", "FILE", "InfiniBand forwarding tables for the topology's file", SETTINGS_MODEL},
     "", TYPE(value_parse_text, value_format_text), IN_SETTINGS(model.routes), .is_path = is_given},
    {{"host-names", "FILE", "which host each adapter in the topology's file belongs to", SETTINGS_MODEL},
     "", TYPE(value_parse_text, value_format_text), IN_SETTINGS(model.host_names), .is_path = is_given},
    {{"machine", "NAME", "whose costs and switching: ipsc1, ipsc2, ipsc860, ncube10, ncube2", SETTINGS_MODEL},
     "", TYPE(value_parse_text, value_format_text), IN_SETTINGS(model.machine)},
    {{"bandwidth", "SPEED", "of a link, as 100MB/s or 25Gbit/s; else the network's, or estimated", SETTINGS_MODEL},
     "", TYPE(value_parse_bandwidth, value_format_bandwidth), IN_SETTINGS(model.bandwidth)},
    {{"latency", "TIME", "what a message takes besides its bytes; else the machine's, or 1us", SETTINGS_MODEL},
     "", TYPE(value_parse_latency, value_format_time), IN_SETTINGS(model.latency)},
    {{"placement", "HOW", "ranks on nodes: identity, gray, block[:N], cyclic[:N], hosts or a file", SETTINGS_MODEL},
     "", TYPE(value_parse_text, value_format_text), IN_SETTINGS(model.placement), .is_path = placement_is_path},
    {{"filter", "TEST", "only these messages, as 'tag == 3 && bytes > 4k'", SETTINGS_MODEL},
     "", TYPE(value_parse_text, value_format_text), IN_SETTINGS(model.filter)},
    {{"from", "TIME", "leave out what is before this time", SETTINGS_MODEL},
     "", TYPE(value_parse_time, value_format_time), IN_SETTINGS(model.from)},
    {{"to", "TIME", "leave out what is after this time", SETTINGS_MODEL},
     "", TYPE(value_parse_time, value_format_time), IN_SETTINGS(model.to)},
    {{"flight", "trace|model", "infer flights from the trace, or give each a lone message's cost", SETTINGS_MODEL},
     "trace", WORDS(model_words, bool), IN_SETTINGS(model.model_flights)},
    {{"collectives", "trace|model", "leave collectives as calls, or expand them into messages", SETTINGS_MODEL},
     "model", WORDS(model_words, bool), IN_SETTINGS(model.model_collectives)},
    {{"algorithms", "LIST", "of collectives, as mpich or openmpi,allreduce=ring; else the trace's", SETTINGS_MODEL},
     "", TYPE(value_parse_text, value_format_text), IN_SETTINGS(model.algorithms)},

    {{"versus", "TRACE", "compare with this trace, side by side", SETTINGS_VERSUS},
     "", TYPE(value_parse_text, value_format_text), IN_SETTINGS(versus.trace), .is_path = is_given},
    {{"versus-topology", "SPEC", "the second side's network", SETTINGS_VERSUS},
     "", TYPE(value_parse_text, value_format_text), IN_SETTINGS(versus.topology), .is_path = topology_is_path},
    {{"versus-routes", "FILE", "its forwarding tables", SETTINGS_VERSUS},
     "", TYPE(value_parse_text, value_format_text), IN_SETTINGS(versus.routes), .is_path = is_given},
    {{"versus-host-names", "FILE", "its adapters' hosts", SETTINGS_VERSUS},
     "", TYPE(value_parse_text, value_format_text), IN_SETTINGS(versus.host_names), .is_path = is_given},
    {{"versus-placement", "HOW", "its placement", SETTINGS_VERSUS},
     "", TYPE(value_parse_text, value_format_text), IN_SETTINGS(versus.placement), .is_path = placement_is_path},
    {{"versus-machine", "NAME", "its machine", SETTINGS_VERSUS},
     "", TYPE(value_parse_text, value_format_text), IN_SETTINGS(versus.machine)},
    {{"versus-bandwidth", "SPEED", "its link speed", SETTINGS_VERSUS},
     "", TYPE(value_parse_bandwidth, value_format_bandwidth), IN_SETTINGS(versus.bandwidth)},
    {{"versus-latency", "TIME", "its latency", SETTINGS_VERSUS},
     "", TYPE(value_parse_latency, value_format_time), IN_SETTINGS(versus.latency)},
    {{"predict", NULL, "the second side is the run as predicted there", SETTINGS_VERSUS},
     "no", TYPE(value_parse_flag, value_format_flag), IN_SETTINGS(versus.predict)},
    {{"better-placement", NULL, "it is predicted, with the placement that `place` finds", SETTINGS_VERSUS},
     "no", TYPE(value_parse_flag, value_format_flag), IN_SETTINGS(versus.better_placement)},

    {{"at", "TIME", "the moment to show", SETTINGS_TIME},
     "", TYPE(value_parse_moment, value_format_time), IN_SETTINGS(at)},
    {{"window", "TIME", "rates and fractions are over this long; 1% unless set", SETTINGS_TIME},
     "", TYPE(value_parse_length, value_format_time), IN_SETTINGS(window)},
    {{"round", "N", "show this round of the algorithm, in place of a time and a window", SETTINGS_TIME},
     "", TYPE(value_parse_round, value_format_round), IN_SETTINGS(round)},

    {{"view", "V[,V]", "the views, each with its own keys if need be: torus:node=queue", SETTINGS_PICTURE},
     "", TYPE(parse_views, NULL), 0},
    {{"colors", "SCHEME", "a built-in colour scheme or a colour file", SETTINGS_PICTURE},
     "", TYPE(value_parse_colors, NULL), 0, .is_path = scheme_is_path},
    {{"size", "WxH", "of exported pictures, in pixels", SETTINGS_PICTURE},
     "1600x900", TYPE(value_parse_size, value_format_size), 0},
    {{"text-scale", "N", "larger text, as 1.5 for a projector", SETTINGS_PICTURE},
     "1", TYPE(value_parse_text_scale, value_format_real), IN_SETTINGS(text_scale)},
    {{"zoom-from", "TIME", "where time axes, play and frames begin", SETTINGS_PICTURE},
     "", TYPE(value_parse_time, value_format_time), IN_SETTINGS(zoom_from)},
    {{"zoom-to", "TIME", "where they end", SETTINGS_PICTURE},
     "", TYPE(value_parse_time, value_format_time), IN_SETTINGS(zoom_to)},
    {{"critical-path", NULL, "draw the critical path in the timeline and the network views", SETTINGS_PICTURE},
     "no", TYPE(value_parse_flag, value_format_flag), IN_SETTINGS(critical_path)},

    {{"select", "WHAT", "outline node:5, channel:3,7, pair:0,5 or message:0,5@1ms, and its route", SETTINGS_FIGURE},
     "", TYPE(value_parse_selection, value_format_text), IN_SETTINGS(select)},
    {{"title", "TEXT", "the heading, in place of one made from the trace's name", SETTINGS_FIGURE},
     "", TYPE(value_parse_text, value_format_text), IN_SETTINGS(figure.title)},
    {{"name", "TEXT", "what the trace, or the first side of a comparison, is called", SETTINGS_FIGURE},
     "", TYPE(value_parse_text, value_format_text), IN_SETTINGS(figure.names[0])},
    {{"versus-name", "TEXT", "what the second side is called", SETTINGS_FIGURE},
     "", TYPE(value_parse_text, value_format_text), IN_SETTINGS(figure.names[1])},
    {{"no-header", NULL, "export without the line that has the title and the clock", SETTINGS_FIGURE},
     "no", TYPE(value_parse_flag, value_format_flag), IN_SETTINGS(figure.no_header)},
    {{"no-clock", NULL, "export without the clock", SETTINGS_FIGURE},
     "no", TYPE(value_parse_flag, value_format_flag), IN_SETTINGS(figure.no_clock)},
    {{"light", NULL, "export for white paper, keeping the colours' scales, ranges and stops", SETTINGS_FIGURE},
     "no", TYPE(value_parse_flag, value_format_flag), IN_SETTINGS(figure.light)},
    {{"width", "LENGTH", "of a figure on paper, as 85mm", SETTINGS_FIGURE},
     "", TYPE(value_parse_millimetres, value_format_millimetres), IN_SETTINGS(figure.width)},
    {{"height", "LENGTH", "of a figure on paper; what its views need unless set", SETTINGS_FIGURE},
     "", TYPE(value_parse_millimetres, value_format_millimetres), IN_SETTINGS(figure.height)},
    {{"text-size", "POINTS", "of the text on paper; 8pt at a given width unless set", SETTINGS_FIGURE},
     "", TYPE(value_parse_points, value_format_points), IN_SETTINGS(figure.text_size)},

    {{"speed", "TIME", "trace time in a second of play, or as 2x; 1x plays all in 10 s", SETTINGS_PLAY},
     "", TYPE(value_parse_speed, value_format_speed), IN_SETTINGS(speed)},
    {{"loop", NULL, "play round and round", SETTINGS_PLAY},
     "no", TYPE(value_parse_flag, value_format_flag), IN_SETTINGS(loop)},
    {{"break", "TESTS", "stop play at these conditions, as 'node.queue > 10; tag == 3'", SETTINGS_PLAY},
     "", TYPE(value_parse_text, value_format_text), IN_SETTINGS(breakpoints)},
    {{"full-screen", NULL, "fill the screen with the picture, and hide the controls", SETTINGS_PLAY},
     "no", TYPE(value_parse_flag, value_format_flag), IN_SETTINGS(full_screen)},

    {{"node", "P", "the parameter that colours nodes", SETTINGS_VIEW},
     "node.activity", TYPE(value_parse_node, value_format_parameter), IN_VIEW(node), VIEW_USES_NODE},
    {{"channel", "P", "the parameter that colours channels", SETTINGS_VIEW},
     "channel.load", TYPE(value_parse_channel, value_format_parameter), IN_VIEW(channel), VIEW_USES_CHANNEL},
    {{"pair", "P", "the parameter that colours the matrix", SETTINGS_VIEW},
     "pair.total_bytes", TYPE(value_parse_pair, value_format_parameter), IN_VIEW(pair), VIEW_USES_PAIR},
    {{"histogram", "WHAT", "what the histogram counts: a parameter, sizes or latencies", SETTINGS_VIEW},
     "channel.load", TYPE(value_parse_subject, value_format_subject), 0, VIEW_USES_SUBJECT},
    {{"labels", "STYLE", "of nodes: decimal, binary or none", SETTINGS_VIEW},
     "decimal", WORDS(label_words, LabelStyle), IN_VIEW(labels), VIEW_USES_LABELS},
    {{"order", "natural|gray", "of nodes along a circle or an axis", SETTINGS_VIEW},
     "natural", WORDS(order_words, NodeOrder), IN_VIEW(order), VIEW_USES_ORDER},
    {{"zoom", "N", "1 fits the whole view", SETTINGS_VIEW},
     "1", TYPE(value_parse_zoom, value_format_real), IN_VIEW(camera.zoom), VIEW_USES_CAMERA},
    {{"center-x", "N", "the middle of a zoomed view, 0 (left) to 1", SETTINGS_VIEW},
     "0.5", TYPE(value_parse_centre, value_format_real), IN_VIEW(camera.x), VIEW_USES_CAMERA},
    {{"center-y", "N", "the same, 0 (top) to 1", SETTINGS_VIEW},
     "0.5", TYPE(value_parse_centre, value_format_real), IN_VIEW(camera.y), VIEW_USES_CAMERA},
    {{"tile-width", "N", "beside other views, a multiple of its usual share of the width", SETTINGS_VIEW},
     "1", TYPE(value_parse_tile_size, value_format_real), IN_VIEW(tile_width)},
    {{"tile-height", "N", "the same for the height of its row", SETTINGS_VIEW},
     "1", TYPE(value_parse_tile_size, value_format_real), IN_VIEW(tile_height)},
    {{"detached", NULL, "show the view in a window of its own", SETTINGS_VIEW},
     "no", TYPE(value_parse_flag, value_format_flag), IN_VIEW(detached)},
};
/* clang-format on */

size_t settings_key_count(void) {
    return COUNT_OF(table);
}

const SettingsKey *settings_key_at(size_t position) {
    return &table[position].key;
}

const Setting *setting_at(size_t position) {
    return &table[position];
}

const Setting *setting_find(const char *name, Error *error) {
    const char *names[COUNT_OF(table)];
    for (size_t i = 0; i < COUNT_OF(table); i++)
        names[i] = table[i].key.name;
    size_t chosen = 0;
    Span wanted = span_of(span_is(span_of(name), "colours") ? "colors" : name);
    return span_choose(wanted, names, COUNT_OF(names), "setting", &chosen, error) ? &table[chosen]
                                                                                  : NULL;
}

/* `owner` is the Settings or, for SETTINGS_VIEW, a ViewSpec. "" stands for the default. */
static bool setting_parse(const Setting *setting, void *owner, const char *value, Error *error) {
    const FieldType *type = setting->type;
    void *field = (char *)owner + setting->offset;
    value = value[0] ? value : setting->fallback;
    if (!type->words)
        return type->parse(field, value, error);
    size_t chosen = 0;
    if (!span_choose(span_of(value), type->words, type->word_count, "choice", &chosen, error))
        return false;
    if (type->size == sizeof(bool))
        *(bool *)field = chosen;
    else
        *(unsigned *)field = (unsigned)chosen;
    return true;
}

bool setting_format(const Setting *setting, const void *owner, SettingText *text) {
    const FieldType *type = setting->type;
    const void *field = (const char *)owner + setting->offset;
    if (type->words)
        text->text = type->words[type->size == sizeof(bool) ? *(const bool *)field
                                                            : *(const unsigned *)field];
    else if (type->format)
        type->format(field, text);
    return type->words || type->format;
}

bool setting_agrees(const Setting *setting, const void *owner, const void *other) {
    SettingText value, other_value;
    return !setting_format(setting, owner, &value) ||
           (setting_format(setting, other, &other_value) &&
            strcmp(value.text, other_value.text) == 0);
}

bool settings_agree(const Settings *one, const Settings *other, unsigned groups) {
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (table[i].key.group & groups && !setting_agrees(&table[i], one, other))
            return false;
    return true;
}

/* The field of a key whose value is an allocated string. NULL for any other key. */
static char **text_field(Settings *settings, const Setting *setting) {
    return setting->type->format == value_format_text ? (void *)((char *)settings + setting->offset)
                                                      : NULL;
}

bool settings_copy(Settings *copy, const Settings *settings, Error *error) {
    *copy = *settings;
    copy->views = NULL;
    copy->view_count = copy->view_capacity = 0;
    copy->traces = NULL;
    copy->scenes = NULL;
    copy->trace_count = copy->scene_count = copy->scene_capacity = 0;
    copy->scheme = scheme_copy(settings->scheme, error);
    bool ok = copy->scheme != NULL;
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        char **text = text_field(copy, &table[i]);
        if (!text)
            continue;
        const char *borrowed = *text;
        *text = NULL;
        ok = ok && memory_replace_text(text, borrowed, error);
    }
    for (size_t i = 0; ok && i < settings->view_count; i++)
        ok = settings_add_view(copy, settings->views[i], error);
    ok = ok && settings_set_traces(copy, (const char *const *)settings->traces,
                                   settings->trace_count, error);
    ok = ok && ARRAY_RESERVE(copy->scenes, copy->scene_capacity, settings->scene_count, error);
    for (size_t i = 0; ok && i < settings->scene_count; i++) {
        NamedScene *scene = &copy->scenes[copy->scene_count++];
        *scene = (NamedScene){0};
        ok = memory_replace_text(&scene->name, settings->scenes[i].name, error) &&
             settings_copy(&scene->settings, &settings->scenes[i].settings, error);
    }
    copy->scene_shown = settings->scene_shown;
    if (!ok)
        settings_free(copy);
    return ok;
}

void settings_free(Settings *settings) {
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (text_field(settings, &table[i]))
            free(*text_field(settings, &table[i]));
    for (size_t i = 0; i < settings->scene_count; i++) {
        free(settings->scenes[i].name);
        settings_free(&settings->scenes[i].settings);
    }
    free(settings->scenes);
    Error ignored; /* nothing is allocated */
    settings_set_traces(settings, NULL, 0, &ignored);
    free(settings->views);
    scheme_free(settings->scheme);
    *settings = (Settings){0};
}

bool settings_init(Settings *settings, Error *error) {
    *settings = (Settings){0};
    for (size_t i = 0; i < settings_key_count(); i++) {
        if (!settings_set(settings, settings_key_at(i)->name, "", error)) {
            settings_free(settings);
            return false;
        }
    }
    return true;
}

bool settings_set(Settings *settings, const char *key, const char *value, Error *error) {
    const Setting *setting = setting_find(key, error);
    if (!setting)
        return false;
    /* Protect a file that the settings name from being overwritten, even if this command does not
     * read it. */
    if (setting->is_path && setting->is_path(value))
        protected_add(value);
    if (setting->key.group != SETTINGS_VIEW)
        return setting_parse(setting, settings, value, error);
    for (size_t i = 0; i < settings->view_count; i++)
        if (!setting_parse(setting, &settings->views[i], value, error))
            return false;
    return true;
}

bool settings_set_view(ViewSpec *view, const char *key, const char *value, Error *error) {
    const Setting *setting = setting_find(key, error);
    if (setting && setting->key.group != SETTINGS_VIEW)
        return FAIL_USAGE(error, "'%s' is a setting of all views, not of one", key);
    return setting && setting_parse(setting, view, value, error);
}

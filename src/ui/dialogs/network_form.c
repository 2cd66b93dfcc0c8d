#include "ui/dialogs/network_form.h"

#include "base/memory.h"
#include "network/bandwidth.h"
#include "text/notation.h"
#include "ui/dialogs/network_sizes.h"
#include "ui/widgets/file_chooser.h"

#include <Xm/TextF.h>
#include <string.h>
#include <sys/stat.h>

enum { SIZE_WIDTH = 92, SIZE_COLUMNS = 9, NOT_CHOSEN = -1, FROM_FILE = -2 };

enum { PATH_NETWORK, PATH_ROUTES, PATH_HOST_NAMES, PATH_PLACEMENT, PATH_COUNT };

static const struct {
    const char *label, *title;
} path_texts[PATH_COUNT] = {
    {"Network file", "Choose a network"},
    {"Routes", "Choose forwarding tables"},
    {"Host names", "Choose a map of host names"},
    {"Placement file", "Choose a placement"},
};

static const struct {
    const char *name, *title;
    const char *count, *hint; /* of the number that may follow a colon; NULL if it takes none */
} rules[] = {
    {"hosts", "Ranks on the hosts that they ran on"},
    {"identity", "One rank a node, in order"},
    {"gray", "One rank a node, in Gray-code order"},
    {"block", "Several ranks a node, in blocks", "Ranks a node",
     "Leave it empty to spread them evenly."},
    {"cyclic", "Ranks dealt to the nodes in turn", "Nodes", "Leave it empty to use them all."},
};

struct NetworkForm {
    NetworkFormClient client;
    Choice *kind, *placement;
    Widget size_row, sizes[NETWORK_MOST_SIZES], size_labels[NETWORK_MOST_SIZES];
    Widget paths[PATH_COUNT];
    Widget counts[COUNT_OF(rules)]; /* NULL for a rule that takes none */
    DialogNote *hint, *summary;
    bool filling; /* the program, and not the user, is changing the fields */

    /* The option as it was given, until the user changes the kind or a size. It may say more than
     * the fields can. */
    EntryText given_spec;
    EntryText texts[PATH_COUNT]; /* what network_form_read lends out */
};

static const Topology *chosen_kind(const NetworkForm *form) {
    return choice_get(form->kind) >= 0 ? topology_at((size_t)choice_get(form->kind)) : NULL;
}

/* An empty field gives 0. */
static bool read_count(Widget entry, const char *label, uint32_t *count, Error *error) {
    EntryText text = entry_get(entry);
    int64_t value = 0;
    if (text.text[0] &&
        !notation_parse_integer(span_of(text.text), 1, NETWORK_MOST_NODES, &value, error))
        return FAIL(error, "“%s” must be a whole number from 1 to %s.", label,
                    number_grouped(NETWORK_MOST_NODES).text);
    *count = (uint32_t)value;
    return true;
}

/* It takes only a regular file, since the preview reads it at each keystroke. */
static bool read_path(NetworkForm *form, size_t which, bool needed, Error *error) {
    EntryText path = entry_get(form->paths[which]);
    if (!path.text[0])
        return !needed || FAIL(error, "%s with its Browse button.", path_texts[which].title);
    struct stat status;
    if (stat(path.text, &status) != 0)
        return FAIL_SYSTEM(error, path.text, "open");
    if (!S_ISREG(status.st_mode))
        return FAIL_AT(error, path.text, 0, "this is not a file");
    /* A file may have the name of a kind or a rule. */
    bool ambiguous = which == PATH_NETWORK
                         ? !topology_is_path(path.text)
                         : which == PATH_PLACEMENT && !placement_is_path(path.text);
    text_append(form->texts[which].text, sizeof path.text, "%s%s", ambiguous ? "./" : "",
                path.text);
    return true;
}

static bool read_network(NetworkForm *form, Error *error) {
    if (choice_get(form->kind) == FROM_FILE)
        return read_path(form, PATH_NETWORK, true, error) &&
               read_path(form, PATH_ROUTES, false, error) &&
               read_path(form, PATH_HOST_NAMES, false, error);
    const Topology *kind = chosen_kind(form);
    EntryText *text = &form->texts[PATH_NETWORK];
    *text = form->given_spec;
    if (!kind || text->text[0])
        return true;
    NetworkSizes sizes = {0};
    for (size_t i = 0; network_size_label(kind, i); i++)
        if (!read_count(form->sizes[i], network_size_label(kind, i), &sizes.of[i], error))
            return false;
    NetworkSpec spec;
    if (!network_sizes_spell(kind, &sizes, &spec, error))
        return false;
    text_append(text->text, sizeof text->text, "%s", spec.text);
    return true;
}

static bool read_placement(NetworkForm *form, Error *error) {
    int rule = choice_get(form->placement);
    if (rule < 0)
        return rule == NOT_CHOSEN || read_path(form, PATH_PLACEMENT, true, error);
    EntryText *text = &form->texts[PATH_PLACEMENT];
    text_append(text->text, sizeof text->text, "%s", rules[rule].name);
    uint32_t count = 0;
    if (form->counts[rule] && !read_count(form->counts[rule], rules[rule].count, &count, error))
        return false;
    if (count > 0)
        text_append(text->text, sizeof text->text, ":%u", count);
    return true;
}

bool network_form_read(NetworkForm *form, ModelOptions *options, Error *error) {
    memset(form->texts, 0, sizeof form->texts);
    if (!read_network(form, error) || !read_placement(form, error))
        return false;
    char **texts[PATH_COUNT] = {&options->topology, &options->routes, &options->host_names,
                                &options->placement};
    for (size_t i = 0; i < PATH_COUNT; i++)
        *texts[i] = form->texts[i].text[0] ? form->texts[i].text : NULL;
    return true;
}

static void describe(const Placement *placement, char *text, size_t size) {
    const Network *network = placement->network;
    uint32_t used = 0, switches = network->switch_count, links = network->channel_count / 2;
    for (NodeId node = 0; node < network->node_count; node++)
        used += placement->first_rank[node + 1] > placement->first_rank[node];
    text_append(text, size, "%s %s%s", number_grouped(network->node_count).text,
                switches ? "host" : "node", number_plural(network->node_count));
    if (switches)
        text_append(text, size, ", %s switch%s", number_grouped(switches).text,
                    switches == 1 ? "" : "es");
    text_append(text, size, " and %s link%s, with %s rank%s on %s.%s", number_grouped(links).text,
                number_plural(links), number_grouped(placement->rank_count).text,
                number_plural(placement->rank_count), number_grouped(used).text,
                network->routes_guessed ? " Routes are guessed." : "");
}

void network_form_refresh(NetworkForm *form) {
    ModelOptions options = {0};
    Model model = {0};
    Error error;
    if (!network_form_read(form, &options, &error) ||
        !form->client.preview(form->client.context, &options, &model, &error)) {
        dialog_note_set(form->summary, ROW_WARNING, error.text);
        return;
    }
    char text[256] = "";
    if (model.placement.network)
        describe(&model.placement, text, sizeof text);
    dialog_note_set(form->summary, ROW_PLAIN, text);
    model_free(&model);
}

static void show_fields(NetworkForm *form) {
    const Topology *kind = chosen_kind(form);
    bool from_file = choice_get(form->kind) == FROM_FILE;
    for (size_t i = 0; kind && i < NETWORK_MOST_SIZES; i++) {
        const char *label = network_size_label(kind, i);
        if (label)
            widget_set_string(form->size_labels[i], XmNlabelString, label);
        widget_show(XtParent(form->sizes[i]), label != NULL);
    }
    widget_show(XtParent(form->size_row), kind != NULL);
    for (size_t i = 0; i < PATH_PLACEMENT; i++)
        dialog_show_entry(form->paths[i], from_file);
    dialog_note_set(form->hint, ROW_FAINT,
                    kind ? network_sizes_hint(kind)
                    : from_file
                        ? "Slurm's topology.conf, the output of ibnetdiscover, or a table of "
                          "links. Routes and host names are optional, for InfiniBand."
                        : "");
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (form->counts[i])
            dialog_show_entry(form->counts[i], choice_get(form->placement) == (int)i);
    dialog_show_entry(form->paths[PATH_PLACEMENT], choice_get(form->placement) == FROM_FILE);
    network_form_refresh(form);
}

static void fill_sizes(NetworkForm *form, NetworkSizes sizes) {
    form->filling = true;
    for (size_t i = 0; i < NETWORK_MOST_SIZES; i++)
        entry_set(form->sizes[i], sizes.of[i] ? number_exact(sizes.of[i]).text : "");
    form->filling = false;
}

static void on_kind(void *context, int value) {
    (void)value;
    NetworkForm *form = context;
    form->given_spec.text[0] = '\0';
    fill_sizes(form, (NetworkSizes){0});
    show_fields(form);
}

static void on_placement(void *context, int value) {
    (void)value;
    show_fields(context);
}

static void on_edit(void *context) {
    network_form_refresh(context);
}

static void on_size(void *context) {
    NetworkForm *form = context;
    if (form->filling)
        return;
    form->given_spec.text[0] = '\0';
    network_form_refresh(form);
}

static void add_path(NetworkForm *form, Dialog *dialog, App *app, size_t which, const char *path) {
    form->paths[which] = file_entry_add(
        dialog, path_texts[which].label, path,
        (FileRequest){path_texts[which].title, "Choose", CHOOSE_FILE, .folder = &app->folder});
    widget_on(form->paths[which], XmNvalueChangedCallback, on_edit, form);
}

static void add_kinds(NetworkForm *form, Dialog *dialog) {
    form->kind = dialog_add_choice(dialog, "Network", on_kind, form);
    choice_add(form->kind, form->client.no_network, NOT_CHOSEN);
    for (size_t i = 0; i < topology_count(); i++)
        choice_add(form->kind, topology_at(i)->title, (int)i);
    choice_add(form->kind, "From a file", FROM_FILE);
    form->size_row = dialog_add_row(dialog, "Size");
    for (size_t i = 0; i < NETWORK_MOST_SIZES; i++) {
        Widget column = column_new(form->size_row, 0, 1);
        form->size_labels[i] = label_new(column, "caption", "");
        form->sizes[i] = entry_new(column, NULL, SIZE_WIDTH);
        XtVaSetValues(form->sizes[i], XmNcolumns, SIZE_COLUMNS, NULL);
        widget_on(form->sizes[i], XmNvalueChangedCallback, on_size, form);
    }
}

static bool starts_with_name(const char *text, const char *name) {
    return span_is(span_trim((Span){text, strcspn(text, ":")}), name);
}

static void show_given_kind(NetworkForm *form, const char *spec) {
    Error ignored; /* the summary shows it */
    Network *network = topology_build(spec, 1, &ignored);
    text_append(form->given_spec.text, sizeof form->given_spec.text, "%s", spec);
    for (size_t i = 0; network && i < topology_count(); i++) {
        if (!starts_with_name(network->spec, topology_at(i)->name))
            continue;
        choice_set(form->kind, (int)i);
        if (strchr(spec, ':'))
            fill_sizes(form, network_sizes_of(topology_at(i), network));
    }
    network_release(network);
}

static void add_placements(NetworkForm *form, Dialog *dialog, App *app, const char *given) {
    bool is_path = given && placement_is_path(given);
    form->placement = dialog_add_choice(dialog, "Placement", on_placement, form);
    choice_add(form->placement, form->client.no_placement, NOT_CHOSEN);
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        choice_add(form->placement, rules[i].title, (int)i);
        bool is_given = given && !is_path && starts_with_name(given, rules[i].name);
        if (is_given)
            choice_set(form->placement, (int)i);
        if (!rules[i].count)
            continue;
        const char *colon = is_given ? strchr(given, ':') : NULL;
        form->counts[i] =
            dialog_add_entry(dialog, rules[i].count, colon ? colon + 1 : NULL, rules[i].hint);
        widget_on(form->counts[i], XmNvalueChangedCallback, on_edit, form);
    }
    choice_add(form->placement, "From a file", FROM_FILE);
    if (is_path)
        choice_set(form->placement, FROM_FILE);
    add_path(form, dialog, app, PATH_PLACEMENT, is_path ? given : NULL);
}

NetworkForm *network_form_add(Dialog *dialog, App *app, const ModelOptions *options,
                              NetworkFormClient client) {
    NetworkForm *form = widget_state(dialog_body(dialog), sizeof *form, NULL);
    bool is_path = options->topology && topology_is_path(options->topology);
    form->client = client;
    add_kinds(form, dialog);
    add_path(form, dialog, app, PATH_NETWORK, is_path ? options->topology : NULL);
    add_path(form, dialog, app, PATH_ROUTES, options->routes);
    add_path(form, dialog, app, PATH_HOST_NAMES, options->host_names);
    form->hint = dialog_add_note(dialog);
    add_placements(form, dialog, app, options->placement);
    form->summary = dialog_add_note(dialog);
    if (is_path)
        choice_set(form->kind, FROM_FILE);
    else if (options->topology)
        show_given_kind(form, options->topology);
    show_fields(form);
    return form;
}

Widget network_form_widget(const NetworkForm *form) {
    return choice_widget(form->kind);
}

void speed_entries_add(Dialog *dialog, const App *app, const ModelOptions *options,
                       SpeedEntries *entries) {
    const LinkSpeed *speed = &index_flight_basis(app_index(app))->speed;
    char hint[256];
    snprintf(hint, sizeof hint, "As 25Gbit/s and 2us; now %s (%s) and %s.",
             bandwidth_brief(speed->bandwidth).text, speed_source_names[speed->source],
             nanos_brief(speed->latency).text);
    ShortText bandwidth =
        options->bandwidth > 0 ? bandwidth_exact(options->bandwidth) : (ShortText){""};
    dialog_add_pair(
        dialog, (DialogEntry){"Bandwidth", bandwidth.text, &entries->bandwidth},
        (DialogEntry){"Latency", time_spec_text(options->latency).text, &entries->latency}, hint);
}

bool speed_entries_read(const SpeedEntries *entries, ModelOptions *options, Error *error) {
    EntryText bandwidth = entry_get(entries->bandwidth), latency = entry_get(entries->latency);
    return (!bandwidth.text[0] ||
            bandwidth_parse(span_of(bandwidth.text), &options->bandwidth, error)) &&
           model_parse_latency(span_of(latency.text), &options->latency, error);
}

Choice *machine_choice_add(Dialog *dialog, const char *none, const char *name) {
    Error ignored;
    const Machine *shown = name ? machine_find(name, &ignored) : NULL;
    Choice *choice = dialog_add_choice(dialog, "Machine", NULL, NULL);
    choice_add(choice, none, NOT_CHOSEN);
    for (size_t i = 0; i < machine_count(); i++) {
        choice_add(choice, machine_at(i)->title, (int)i);
        if (machine_at(i) == shown)
            choice_set(choice, (int)i);
    }
    return choice;
}

ShortText machine_choice_name(const Choice *choice) {
    ShortText name = {""};
    if (choice_get(choice) != NOT_CHOSEN)
        text_append(name.text, sizeof name.text, "%s",
                    machine_at((size_t)choice_get(choice))->name);
    return name;
}

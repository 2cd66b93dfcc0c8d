#include "fuzz/targets.h"

#include "base/memory.h"
#include "color/palette.h"
#include "formats/recording/records.h"
#include "fuzz/exercise.h"
#include "fuzz/networks.h"
#include "fuzz/seal.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static Verdict kept(bool promise) {
    return promise ? FUZZ_ACCEPTED : FUZZ_FAULT;
}

/* Whether the model can be built, and is small enough to go on with. */
static bool small_model(const ModelOptions *options, const Trace *trace, Model *model,
                        Error *error) {
    if (!model_build(options, trace_info(trace), model, error))
        return false;
    if (model->placement.network->node_count <= FUZZ_MOST_NODES)
        return true;
    model_free(model);
    return FAIL(error, "too large to fuzz");
}

/* The only cause for which the merger may refuse what the readers took is a stated limit. */
static Verdict refusal(bool read, const Error *error) {
    return !read || strstr(error->text, "limit") || strstr(error->text, "no events") ? FUZZ_REFUSED
                                                                                     : FUZZ_FAULT;
}

/* The input's length picks the options, so that seeds stay plain traces. */
static Verdict run_request(ReadRequest request, size_t choice, Error *fault) {
    char store_and_forward[] = "ipsc1", block[] = "block:2", far[] = "hops > 0";
    const TimeSpec quarter = {TIME_SHARE, TIME_WHOLE_SHARE / 4};
    const ModelOptions models[] = {
        {0},
        {.machine = store_and_forward, .model_flights = true},
        {.placement = block, .model_collectives = true},
        {.filter = far, .from = quarter, .to = {TIME_SHARE, 3 * quarter.value}}};
    bool keep_clocks = choice % 5 == 0, read = false;
    request.lenient = choice % 3 != 0;
    Trace *trace = fuzz_merge(&request, keep_clocks, &read, fault);
    if (!trace)
        return refusal(read, fault);
    Model model;
    bool ok = fuzz_check_order(trace, keep_clocks, fault);

    /* The index costs more than all before it, so it is built for one length in four. */
    if (ok && choice / COUNT_OF(models) % 4 == 0 &&
        small_model(&models[choice % COUNT_OF(models)], trace, &model, fault)) {
        ok = fuzz_play(trace, &model, fault) &&
             (!model.cut || fuzz_cut(trace, &model, fault) || refusal(true, fault) == FUZZ_REFUSED);
        model_free(&model);
    }
    trace_close(trace);
    return kept(ok);
}

static Verdict run_trace(const FuzzCase *sample, Error *fault) {
    return run_request((ReadRequest){&sample->folder, 1}, sample->input.length, fault);
}

static Verdict run_description(const FuzzCase *sample, Error *fault) {
    const char *data = sample->paths[sample->file_count - 1];
    return run_request((ReadRequest){&data, 1, sample->paths[0]}, sample->input.length, fault);
}

/* Any step may find damage, so only a sanitizer can find a fault here. */
static Verdict run_sct(const FuzzCase *sample, Error *fault) {
    Trace *trace = trace_open(sample->paths[0], fault);
    Model model;
    bool ok = trace && trace_info(trace)->rank_count <= FUZZ_MOST_NODES &&
              small_model(&(ModelOptions){0}, trace, &model, fault);
    if (ok) {
        ok = fuzz_check_order(trace, true, fault);
        ok = fuzz_play(trace, &model, fault) && ok;
        model.cut = true;
        model.range.from = model.range.to / 3;
        ok = fuzz_cut(trace, &model, fault) && ok;
        model_free(&model);
    }
    trace_close(trace);
    return ok ? FUZZ_ACCEPTED : FUZZ_REFUSED;
}

static bool try_palettes(const Scheme *scheme, Error *error) {
    static const double values[] = {0, 1e-9, 1, 3, 1e6, 1e18};
    const Distribution distribution = {.least = 0.5, .most = 4096, .bins = {0.5, 0.5}};
    Names *names = names_new(error);
    bool ok = names != NULL;
    for (ParameterId id = 0; ok && id < PARAMETER_COUNT; id++) {
        if (id != PARAM_CHANNEL_LOAD && !scheme_has_override(scheme, id))
            continue;
        Palette *palette = palette_new(scheme, id, &distribution, names, error);
        ok = palette != NULL;
        for (size_t i = 0; ok && i < COUNT_OF(values); i++)
            if (parameter_get(id)->type != TYPE_CATEGORY)
                palette_color(palette, values[i]);
        palette_free(palette);
    }
    names_free(names);
    return ok;
}

static Verdict run_colors(const FuzzCase *sample, Error *fault) {
    const char *path = sample->paths[0];
    Scheme *scheme = scheme_load(path, fault);
    if (!scheme)
        return FUZZ_REFUSED;
    Scheme *again = scheme_save(scheme, path, fault) ? scheme_load(path, fault) : NULL;
    bool ok = again && (scheme_equal(scheme, again) || FAIL(fault, "saving changes the colours")) &&
              try_palettes(scheme, fault);
    scheme_free(again);
    scheme_free(scheme);
    return kept(ok);
}

/* Settings can name files. Those outside the target's folder are not ours to open. */
static bool names_other_folder(Span text) {
    for (size_t i = 0; i < text.length; i++)
        if (text.start[i] == '/' && (i == 0 || !isalpha((unsigned char)text.start[i - 1])))
            return true;
    return false;
}

static bool load_settings(const FuzzCase *sample, Settings *settings, Error *error) {
    return settings_init(settings, error) && !names_other_folder(sample->input) &&
           settings_load(settings, sample->paths[0], error);
}

static Verdict run_settings(const FuzzCase *sample, Error *fault) {
    const char *path = sample->paths[0];
    Settings settings = {0};
    Verdict verdict = FUZZ_REFUSED;
    if (load_settings(sample, &settings, fault))
        verdict =
            kept(settings_save(&settings, path, fault) && settings_load(&settings, path, fault));
    settings_free(&settings);
    return verdict;
}

/* Settings, then a trace to paint with them. */
static Verdict run_picture(const FuzzCase *sample, Error *fault) {
    const char *path = sample->paths[sample->file_count - 1];
    Settings settings = {0};
    bool read = false;
    Trace *trace =
        load_settings(sample, &settings, fault)
            ? fuzz_merge(&(ReadRequest){&path, 1, NULL, true}, settings.keep_clocks, &read, fault)
            : NULL;
    Verdict verdict = FUZZ_REFUSED;
    Model model;
    if (trace && small_model(&settings.model, trace, &model, fault)) {
        verdict = kept(fuzz_paint(trace, &model, &settings, fault));
        model_free(&model);
    }
    trace_close(trace);
    settings_free(&settings);
    return verdict;
}

/* Builds the model for a run of eight ranks, and puts a few messages to it. */
static Verdict try_model(const ModelOptions *options, Error *fault) {
    static const Message messages[] = {
        {0, 0, 7, 3, 0, 4096, 100, NANOS_NEVER, 900},
        {1, RANK_FRONT_END, 2, -1, UINT32_MAX, UINT64_MAX, 0, 5, NANOS_NEVER},
        {2, 5, 5, INT32_MAX, 1, 0, NANOS_LIMIT, 0, 0}};
    TraceInfo info;
    if (!trace_info_init(&info, fault))
        return FUZZ_FAULT;
    info.rank_count = 8;
    info.duration = NANOS_LIMIT;
    Model model;
    bool built = model_build(options, &info, &model, fault);
    if (built) {
        for (size_t i = 0; i < COUNT_OF(messages); i++) {
            model_selects(&model, &messages[i]);
            placement_hops(&model.placement, messages[i].source, messages[i].destination);
        }
        model_free(&model);
    }
    trace_info_free(&info);
    return built ? FUZZ_ACCEPTED : FUZZ_REFUSED;
}

static Verdict run_placement(const FuzzCase *sample, Error *fault) {
    char path[PATH_MAX];
    memcpy(path, sample->paths[0], sizeof path);
    return try_model(&(ModelOptions){.placement = path}, fault);
}

static Verdict run_filter(const FuzzCase *sample, Error *fault) {
    char *text = memory_copy_text(sample->input.start, sample->input.length, fault);
    Verdict verdict = text ? try_model(&(ModelOptions){.filter = text}, fault) : FUZZ_FAULT;
    free(text);
    return verdict;
}

/* Each line is an option's name, a blank and its value. */
static Verdict run_options(const FuzzCase *sample, Error *fault) {
    char *text = memory_copy_text(sample->input.start, sample->input.length, fault), *rest = NULL;
    Settings settings = {0};
    bool ok = text && !names_other_folder(sample->input) && settings_init(&settings, fault);
    for (char *line = ok ? strtok_r(text, "\n", &rest) : NULL; line && ok;
         line = strtok_r(NULL, "\n", &rest)) {
        char *blank = strchr(line, ' ');
        if (blank)
            *blank = '\0';
        ok = settings_set(&settings, line, blank ? blank + 1 : "", fault);
    }
    Verdict verdict = ok ? try_model(&settings.model, fault) : FUZZ_REFUSED;
    settings_free(&settings);
    free(text);
    return verdict;
}

static const FuzzTarget targets[] = {
    {"table", run_trace, {"node0.csv", "node1.csv", "node3.csv", "host.csv"}},
    {"recording", run_trace, {"rank-0.scr", "rank-1.scr", "call-sites.scr"}, .sealed = true},
    {"picl", run_trace, {"a.trf", "b.trf"}},
    {"paje", run_trace, {"run.trace"}},
    {"tau",
     run_trace,
     {"events.0.edf", "tautrace.0.0.0.trc", "events.1.edf", "tautrace.1.0.0.trc"}},
    {"paraver", run_trace, {"run.prv", "run.pcf", "run.row"}},
    {"description", run_description, {"format.desc", "probe1.bin"}},
    {"sct", run_sct, {"run.sct"}, .sealed = true},
    {"colors", run_colors, {"my.colors"}},
    {"settings", run_settings, {"my.conf"}},
    {"placement", run_placement, {"ranks.csv"}},
    {"network", fuzz_network, {"fabric.txt", "routes.txt", "names.txt"}},
    {"stored-network", fuzz_stored_network},
    {"filter", run_filter},
    {"options", run_options},
    {"picture", run_picture, {"my.conf", "run.csv"}},
};

size_t fuzz_target_count(void) {
    return COUNT_OF(targets);
}

const FuzzTarget *fuzz_target_at(size_t position) {
    return &targets[position];
}

/* Takes the text before the next divider off `*rest`. */
static Span next_file(Span *rest, bool last) {
    const size_t divider = strlen(FUZZ_DIVIDER);
    Span file = *rest;
    *rest = (Span){0};
    for (size_t i = 0; !last && i + divider <= file.length; i++)
        if (file.start[i] == '\n' && memcmp(file.start + i, FUZZ_DIVIDER, divider) == 0) {
            *rest = (Span){file.start + i + divider, file.length - i - divider};
            return (Span){file.start, i};
        }
    return file;
}

static void seal_blocks(uint8_t *bytes, size_t size) {
    for (size_t at = RECORDING_HEAD_SIZE; at + BLOCK_HEAD_SIZE <= size;) {
        uint32_t word = block_word(bytes + at);
        size_t end = at + BLOCK_HEAD_SIZE + (word & ~(uint32_t)BLOCK_AFTER_PAUSE);
        if (end <= size)
            block_seal(bytes + at, bytes + end, (word & BLOCK_AFTER_PAUSE) != 0);
        at = end;
    }
}

static bool write_file(const char *path, Span content, bool sealed, Error *error) {
    char *bytes = memory_copy_text(content.start, content.length, error);
    if (!bytes)
        return false;
    if (sealed && records_have_magic(content))
        seal_blocks((uint8_t *)bytes, content.length);
    else if (sealed)
        fuzz_seal((uint8_t *)bytes, content.length);
    FILE *file = fopen(path, "wb");
    bool ok = file && fwrite(bytes, 1, content.length, file) == content.length;
    ok = file && fclose(file) == 0 && ok;
    free(bytes);
    return ok || FAIL_SYSTEM(error, path, "write");
}

Verdict fuzz_run(const FuzzTarget *target, Span input, const char *folder, Error *fault) {
    FuzzCase sample = {input, folder};
    bool ok = true;
    for (size_t i = 0; ok && i < FUZZ_MOST_FILES && target->files[i] && input.start; i++) {
        bool last = i + 1 == FUZZ_MOST_FILES || !target->files[i + 1];
        text_append(sample.paths[i], PATH_MAX, "%s/%s", folder, target->files[i]);
        ok = write_file(sample.paths[i], next_file(&input, last), target->sealed, fault);
        sample.file_count++;
    }
    Verdict verdict = ok ? target->run(&sample, fault) : FUZZ_FAULT;
    for (size_t i = 0; i < sample.file_count; i++)
        unlink(sample.paths[i]);
    return verdict;
}

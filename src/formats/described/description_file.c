/* Loads a description, and finds its mistakes before any trace is read by it. */
#include "base/memory.h"
#include "formats/described/description.h"
#include "network/machine.h"
#include "network/topology.h"
#include "text/choice.h"
#include "text/keyfile.h"
#include "text/notation.h"

#include <inttypes.h>
#include <string.h>

typedef enum {
    SECTION_TOP,
    SECTION_TEXT,
    SECTION_BINARY,
    SECTION_FIELDS,
    SECTION_EVENTS,
    SECTION_NAMES,
    SECTION_NODES,
    SECTION_COUNT
} Section;

static const char *const section_names[SECTION_COUNT] = {"",       "text",  "binary", "fields",
                                                         "events", "names", "nodes"};

typedef struct {
    Description *description;
    const char *path;
    Section section;
    EventCode *code; /* in a section [fields CODE] */
    uint64_t section_lines[SECTION_COUNT];
    uint64_t last_line;
    Map given; /* settings and aliases, by section and key -> their line */
} DescriptionLoader;

static bool refuse_repeat(const KeyEntry *entry, uint64_t line, Error *error) {
    return FAIL(error, "'%.80s' was already given on line %" PRIu64, entry->key, line);
}

static bool check_first_mention(DescriptionLoader *loader, const KeyEntry *entry, Error *error) {
    uint64_t *line = map_insert(
        &loader->given, map_mix(description_key(span_of(entry->key))) + loader->section, error);
    if (!line)
        return false;
    if (*line)
        return refuse_repeat(entry, *line, error);
    *line = entry->line;
    return true;
}

static bool parse_number(const KeyEntry *entry, int64_t least, int64_t most, int64_t *value,
                         Error *error) {
    if (notation_parse_integer(span_of(entry->value), least, most, value, error))
        return true;
    error_prefix(error, "%s", entry->key);
    return false;
}

/* Whether the value is the second of two words. */
static bool parse_either(const KeyEntry *entry, const char *first, const char *second,
                         bool *is_second, Error *error) {
    const char *const words[] = {first, second};
    size_t chosen = 0;
    bool ok =
        span_choose(span_of(entry->value), words, COUNT_OF(words), entry->key, &chosen, error);
    *is_second = chosen == 1;
    return ok;
}

/* Settings */

static bool set_top(Description *description, const KeyEntry *entry, Error *error) {
    enum { VERSION, NAME, FILES, MACHINE, TOPOLOGY, NODES, ORDER, GENERATED };
    static const char *const keys[] = {"version",  "name",  "files", "machine",
                                       "topology", "nodes", "order", "generated"};
    size_t key;
    if (!span_choose(span_of(entry->key), keys, COUNT_OF(keys), "key", &key, error))
        return false;
    int64_t count = 0;
    bool flag = false, ok;
    switch (key) {
    case VERSION:
        return keyfile_check_version(entry->value, DESCRIPTION_VERSION, "trace description", error);
    case NAME:
        return memory_replace_text(&description->name, entry->value, error);
    case FILES:
        return memory_replace_text(&description->files, entry->value, error);
    case MACHINE:
        return machine_find(entry->value, error) &&
               memory_replace_text(&description->machine, entry->value, error);
    case TOPOLOGY:
        return topology_check(entry->value, error) &&
               memory_replace_text(&description->topology, entry->value, error);
    case NODES:
        ok = parse_number(entry, 1, NETWORK_MOST_NODES, &count, error);
        description->node_count = (uint32_t)count;
        return ok;
    case ORDER:
        ok = parse_either(entry, "time", "program", &flag, error);
        description->flags |= flag ? TRACE_PROGRAM_ORDER : 0U;
        return ok;
    default:
        ok = span_parse_flag(span_of(entry->value), &flag, error);
        description->flags |= flag ? TRACE_GENERATED : 0U;
        return ok;
    }
}

static bool set_separator(Description *description, const char *value, Error *error) {
    static const char *const words[] = {"blanks", "comma", "semicolon", "tab"};
    size_t chosen;
    if (strlen(value) == 1 && value[0] != '"' && (unsigned char)value[0] < 0x80)
        description->separator = value[0];
    else if (span_choose(span_of(value), words, COUNT_OF(words), "separator", &chosen, error))
        description->separator = " ,;\t"[chosen];
    else
        return FAIL(error,
                    "the separator is blanks, comma, semicolon, tab or one character, not '%.80s'",
                    value);
    return true;
}

static bool set_skip(Description *description, const KeyEntry *entry, Error *error) {
    int64_t count = 0;
    bool ok = parse_number(entry, 0, INT64_MAX, &count, error);
    description->skip = (uint64_t)count;
    return ok;
}

static bool set_text(Description *description, const KeyEntry *entry, Error *error) {
    enum { SEPARATOR, HEADER, COMMENT, DECIMAL };
    static const char *const keys[] = {"separator", "header", "comment", "decimal"};
    size_t key;
    if (!span_choose(span_of(entry->key), keys, COUNT_OF(keys), "key", &key, error))
        return false;
    if (key == SEPARATOR)
        return set_separator(description, entry->value, error);
    if (key == HEADER)
        return set_skip(description, entry, error);
    if (key == COMMENT)
        return memory_replace_text(&description->comment, entry->value, error);
    bool comma;
    bool ok = parse_either(entry, "point", "comma", &comma, error);
    description->decimal = comma ? ',' : '.';
    return ok;
}

static bool set_binary(Description *description, const KeyEntry *entry, Error *error) {
    enum { RECORD, HEADER, BYTE_ORDER_KEY, MAGIC };
    static const char *const keys[] = {"record", "header", "byte-order", "magic"};
    size_t key;
    if (!span_choose(span_of(entry->key), keys, COUNT_OF(keys), "key", &key, error))
        return false;
    if (key == HEADER)
        return set_skip(description, entry, error);
    if (key == BYTE_ORDER_KEY)
        return parse_either(entry, "little", "big", &description->big_endian, error);
    if (key == MAGIC)
        return memory_replace_text(&description->magic, entry->value, error);
    int64_t size = 0;
    bool ok = parse_number(entry, 1, LINE_LIMIT, &size, error);
    description->record_size = (size_t)size;
    return ok;
}

/* Fields */

static bool set_field(DescriptionLoader *loader, const KeyEntry *entry, Error *error) {
    enum { TIME_UNIT = DESCRIBED_FIELD_COUNT, FRACTION_UNIT };
    const char *keys[] = {[FIELD_FRACTION] = "fraction",
                          [TIME_UNIT] = "time-unit",
                          [FRACTION_UNIT] = "fraction-unit"};
    memcpy(keys, field_names, sizeof field_names);
    size_t key;
    if (!span_choose(span_of(entry->key), keys, COUNT_OF(keys), "field", &key, error))
        return false;
    if (loader->code && (key == FIELD_EVENT || key >= TIME_UNIT))
        return FAIL(error, "%s is the same for all codes; give it under [fields]", keys[key]);
    Description *description = loader->description;
    if (key >= TIME_UNIT)
        return check_first_mention(loader, entry, error) &&
               tick_parse(span_of(entry->value),
                          key == TIME_UNIT ? &description->tick : &description->fraction_tick,
                          error);
    Locator *locator = loader->code ? &loader->code->fields[key] : &description->fields[key];
    if (locator->line)
        return refuse_repeat(entry, locator->line, error);
    locator->line = entry->line;
    locator->has_thousands = key == FIELD_TIME || key == FIELD_FRACTION || key == FIELD_BYTES;
    return locator_parse(span_of(entry->value), locator, error);
}

/* Codes */

static EventCode *find_or_add_code(Description *description, Span value, Error *error) {
    const EventCode *known = description_code(description, value);
    if (known)
        return &description->codes[known - description->codes];
    if (!ARRAY_RESERVE(description->codes, description->code_capacity, description->code_count + 1,
                       error) ||
        !map_put(&description->code_places, description_key(value), description->code_count, error))
        return NULL;
    EventCode *code = &description->codes[description->code_count++];
    *code = (EventCode){0};
    return code;
}

static bool copy_unless_empty(Span text, char **copy, Error *error) {
    text = span_trim(text);
    return text.length == 0 || (*copy = memory_copy_text(text.start, text.length, error)) != NULL;
}

/* "send", "enter solver", "state wait", "state collective barrier". */
static bool parse_action(Span text, CodeAction *action, Error *error) {
    Span word;
    if (!span_next_word(&text, &word))
        return FAIL(error, "an event is missing; write one such as 'send', or 'skip'");
    if (!record_parse_kind(word, &action->kind, error))
        return false;
    if (action->kind == EVENT_ENTER || action->kind == EVENT_LEAVE || action->kind == EVENT_MARK)
        return copy_unless_empty(text, &action->name, error);
    Activity activity = ACTIVITY_NONE;
    if (action->kind == EVENT_STATE && span_next_word(&text, &word) &&
        !(record_parse_activity(word, &activity, error) &&
          copy_unless_empty(word, &action->name, error)))
        return false;
    if (activity == ACTIVITY_COLLECTIVE)
        return copy_unless_empty(text, &action->op, error);
    return !span_next_word(&text, &word) ||
           FAIL(error, "'%.*s' is left over; put commas between events", SPAN_SHOWN(word));
}

static bool set_code(Description *description, const KeyEntry *entry, Error *error) {
    Span rest = span_of(entry->value);
    if (strcmp(entry->key, "*") == 0) {
        description->skips_other_codes = true;
        return span_is(rest, "skip") ||
               FAIL(error, "other codes can only be skipped: write '* = skip'");
    }
    EventCode *code = find_or_add_code(description, span_of(entry->key), error);
    if (!code)
        return false;
    if (code->line)
        return refuse_repeat(entry, code->line, error);
    code->line = entry->line;
    if (span_is(rest, "skip"))
        return true;
    for (Span text; span_next_field(&rest, ',', &text);) {
        if (code->action_count == DESCRIPTION_MOST_ACTIONS)
            return FAIL(error, "a code stands for at most %d events", DESCRIPTION_MOST_ACTIONS);
        if (!parse_action(text, &code->actions[code->action_count++], error))
            return false;
    }
    return code->action_count > 0 || parse_action(rest, &code->actions[0], error);
}

/* Aliases */

static bool add_alias(Description *description, Map *aliases, const char *key, const char *value,
                      Error *error) {
    if (!ARRAY_RESERVE(description->aliases, description->alias_capacity,
                       description->alias_count + 1, error))
        return false;
    char **slot = &description->aliases[description->alias_count++];
    *slot = NULL;
    return memory_replace_text(slot, value, error) &&
           map_put(aliases, description_key(span_of(key)), description->alias_count, error);
}

static bool set_node(Description *description, const KeyEntry *entry, Error *error) {
    if (strcmp(entry->key, "first") == 0)
        return parse_number(entry, 0, INT32_MAX, &description->first_node, error);
    Span value = span_of(entry->value);
    int64_t node = 0;
    if (!span_is(value, "host") && !span_is(value, "all") && !span_is(value, "none") &&
        !notation_parse_integer(value, 0, NETWORK_MOST_NODES - 1, &node, error))
        return FAIL(error, "a value stands for a node's number, host, all or none, not '%.80s'",
                    entry->value);
    ShortText number = number_exact(span_is(value, "none") ? -1 : (double)node);
    bool is_word = span_is(value, "host") || span_is(value, "all");
    const char *as_in_a_table = is_word ? entry->value : number.text;
    return add_alias(description, &description->node_aliases, entry->key, as_in_a_table, error);
}

/* The file as a whole */

static bool open_section(DescriptionLoader *loader, const KeyEntry *entry, Error *error) {
    Span rest = span_of(entry->section), word = rest;
    size_t chosen;
    span_next_word(&rest, &word);
    if (!span_choose(word, section_names + 1, SECTION_COUNT - 1, "section", &chosen, error))
        return false;
    Description *description = loader->description;
    loader->section = (Section)(chosen + 1);
    loader->code = NULL;
    if (span_trim(rest).length) {
        if (loader->section != SECTION_FIELDS)
            return FAIL(error, "only [fields] takes a code after its name");
        if (!(loader->code = find_or_add_code(description, rest, error)))
            return false;
        loader->code->fields_line = entry->line;
        return true;
    }
    loader->section_lines[loader->section] = entry->line;
    if (loader->section_lines[SECTION_TEXT] && loader->section_lines[SECTION_BINARY])
        return FAIL(error, "a description has [text] or [binary], not both");
    if (loader->section == SECTION_TEXT || loader->section == SECTION_BINARY)
        description->layout = loader->section == SECTION_TEXT ? LAYOUT_TEXT : LAYOUT_BINARY;
    return true;
}

static bool take_entry(void *context, const KeyEntry *entry, Error *error) {
    DescriptionLoader *loader = context;
    Description *description = loader->description;
    loader->last_line = entry->line;
    if (!entry->key)
        return open_section(loader, entry, error);
    if (loader->section == SECTION_FIELDS)
        return set_field(loader, entry, error);
    if (!check_first_mention(loader, entry, error))
        return false;
    switch (loader->section) {
    case SECTION_TEXT:
        return set_text(description, entry, error);
    case SECTION_BINARY:
        return set_binary(description, entry, error);
    case SECTION_EVENTS:
        return set_code(description, entry, error);
    case SECTION_NAMES:
        return add_alias(description, &description->name_aliases, entry->key, entry->value, error);
    case SECTION_NODES:
        return set_node(description, entry, error);
    default:
        return set_top(description, entry, error);
    }
}

static bool check_locators(const DescriptionLoader *loader,
                           const Locator locators[DESCRIBED_FIELD_COUNT], Error *error) {
    const Description *description = loader->description;
    bool binary = description->layout == LAYOUT_BINARY;
    for (const Locator *at = locators; at < locators + DESCRIBED_FIELD_COUNT; at++) {
        if (at->kind == LOCATOR_UNSET || at->kind == LOCATOR_VALUE)
            continue;
        if (locator_is_binary(at) != binary)
            return FAIL_AT(error, loader->path, at->line, "%s",
                           binary ? "a binary record has no columns; write, say, 'u32 at 8'"
                                  : "a line of text has no offsets; write, say, 'column 3'");
        if (binary && at->offset + at->width > description->record_size)
            return FAIL_AT(error, loader->path, at->line,
                           "the field takes bytes %zu to %zu, but a record has only %zu bytes",
                           at->offset, at->offset + at->width - 1, description->record_size);
    }
    uint64_t fraction_line = locators[FIELD_FRACTION].line;
    if (fraction_line && !description->fraction_tick.denominator)
        return FAIL_AT(error, loader->path, fraction_line,
                       "a fraction needs its unit, as in 'fraction-unit = us'");
    return true;
}

static bool check_code(const DescriptionLoader *loader, const EventCode *code, Error *error) {
    const Locator *common = loader->description->fields;
    if (!code->line)
        return FAIL_AT(error, loader->path, code->fields_line,
                       "this code is not listed under [events]");
    for (const CodeAction *at = code->actions; at < code->actions + code->action_count; at++) {
        bool message = at->kind == EVENT_SEND || at->kind == EVENT_ARRIVE || at->kind == EVENT_RECV;
        bool named = at->kind == EVENT_STATE || at->kind == EVENT_ENTER || at->kind == EVENT_MARK;
        Field needed = message ? FIELD_PEER : FIELD_NAME;
        bool has =
            common[needed].line || code->fields[needed].line ||
            (message ? common[FIELD_ID].line || code->fields[FIELD_ID].line : at->name != NULL);
        if ((message || named) && !has)
            return FAIL_AT(error, loader->path, code->line,
                           "'%s' needs a %s, but [fields] does not say where that is",
                           event_kind_names[at->kind], field_names[needed]);
    }
    return check_locators(loader, code->fields, error);
}

static bool check_whole(const DescriptionLoader *loader, Error *error) {
    const Description *description = loader->description;
    const uint64_t *lines = loader->section_lines;
    uint64_t fields_line = lines[SECTION_FIELDS] ? lines[SECTION_FIELDS] : loader->last_line;
    if (description->layout == LAYOUT_UNSET)
        return FAIL_AT(error, loader->path, fields_line,
                       "the description needs a [text] or a [binary] section");
    if (description->layout == LAYOUT_BINARY && !description->record_size)
        return FAIL_AT(error, loader->path, lines[SECTION_BINARY],
                       "[binary] needs the size of a record in bytes, as in 'record = 16'");
    if (description->magic && strlen(description->magic) > description->skip)
        return FAIL_AT(error, loader->path, lines[SECTION_BINARY],
                       "the magic text is longer than the header that holds it");
    if (!description->fields[FIELD_TIME].line || !description->fields[FIELD_EVENT].line)
        return FAIL_AT(error, loader->path, fields_line, "[fields] must say where the %s is",
                       description->fields[FIELD_TIME].line ? "event" : "time");
    if (!check_locators(loader, description->fields, error))
        return false;
    for (size_t i = 0; i < description->code_count; i++)
        if (!check_code(loader, &description->codes[i], error))
            return false;
    return true;
}

Description *description_load(const char *path, Error *error) {
    Description *description = memory_new(1, sizeof *description, error);
    if (!description)
        return NULL;
    description->separator = SEPARATOR_BLANKS;
    description->decimal = '.';
    description->tick = (Tick){NANOS_PER_SECOND, 1};
    DescriptionLoader loader = {.description = description, .path = path};
    LineReader *lines = lines_open(path, error);
    bool ok =
        lines && keyfile_read(lines, take_entry, &loader, error) && check_whole(&loader, error);
    lines_close(lines);
    map_free(&loader.given);
    if (ok)
        return description;
    description_free(description);
    return NULL;
}

#include "network/placements/launcher_file.h"

#include "text/lines.h"
#include "text/notation.h"

#include <string.h>

typedef enum { FORM_UNKNOWN, FORM_RANKFILE, FORM_HOST_LIST } LauncherForm;

typedef struct {
    const HostList *job;
    uint32_t node_limit;
    RankTable *table;
    LauncherForm form;
    bool has_nodes;  /* a rankfile has given a node, not a host */
    uint32_t listed; /* the ranks that a list has placed */
} LauncherFile;

/* Takes the text before the first of `stops` off `*rest`, which then starts at that character. */
static Span take_until(Span *rest, const char *stops) {
    Span taken = {rest->start, 0};
    while (taken.length < rest->length && !strchr(stops, rest->start[taken.length]))
        taken.length++;
    *rest = (Span){rest->start + taken.length, rest->length - taken.length};
    return span_trim(taken);
}

static Span skip(Span text, size_t count) {
    return span_trim((Span){text.start + count, text.length - count});
}

static bool read_number(Span text, const char *what, int64_t least, int64_t *value, Error *error) {
    if (notation_parse_integer(text, least, INT64_MAX, value, error))
        return true;
    error_prefix(error, "%s", what);
    return false;
}

static bool check_host(Span host, Error *error) {
    if (memchr(host.start, '[', host.length))
        return FAIL(error, "'%.*s' is a range of hosts; `scontrol show hostnames` lists them",
                    SPAN_SHOWN(host));
    return looks_like_host(host) ||
           FAIL(error, "'%.*s' is not the name of a host", SPAN_SHOWN(host));
}

static bool place_rank(LauncherFile *file, int64_t rank, Span host, Error *error) {
    bool is_relative = span_starts_with(host, "+n");
    int64_t position = 0;
    if (is_relative ? !read_number(skip(host, 2), "+n", 0, &position, error)
                    : !check_host(host, error))
        return false;
    bool is_node = is_relative && file->job->count < 2;
    if (is_node ? file->table->name_count > 0 : file->has_nodes)
        return FAIL(error, "names cannot be mixed with +n, unless the trace names several hosts");
    file->has_nodes = is_node;
    if (is_node)
        return rank_table_set_node(file->table, rank, position, file->node_limit, error);
    if (is_relative && position >= file->job->count)
        return FAIL(error, "%.*s is past the %u hosts that the trace names", SPAN_SHOWN(host),
                    file->job->count);
    return rank_table_set_host(file->table, rank,
                               is_relative ? span_of(file->job->names[position]) : host, error);
}

/* "rank 3=node07 slot=1:0-2". The host may come after "user@". */
static bool read_rankfile_line(LauncherFile *file, Span text, Error *error) {
    Span head = take_until(&text, "="), host;
    if (!span_starts_with(head, "rank") || text.length == 0)
        return FAIL(error, "expected a line of a rankfile, as 'rank 0=node01 slot=0'");
    int64_t rank;
    if (!read_number(skip(head, strlen("rank")), "rank", 0, &rank, error))
        return false;
    text = skip(text, 1);
    if (!span_next_word(&text, &host))
        return FAIL(error, "rank %lld has no host", (long long)rank);
    const char *user_end = memchr(host.start, '@', host.length);
    return place_rank(file, rank, user_end ? skip(host, (size_t)(user_end - host.start) + 1) : host,
                      error);
}

/* "b", "b:2", "b*2" or "b slots=2". Other words with an equals sign are options of the launcher. */
static bool read_list_item(LauncherFile *file, Span text, Error *error) {
    Span host = take_until(&text, ":* \t"), word;
    int64_t count = 1;
    if (!check_host(host, error))
        return false;
    text = span_trim(text);
    if (text.length > 0 && (text.start[0] == ':' || text.start[0] == '*')) {
        text = skip(text, 1);
        if (!read_number(take_until(&text, ": \t"), "the number of ranks", 1, &count, error))
            return false;
    }
    while (span_next_word(&text, &word)) {
        if (!memchr(word.start, '=', word.length))
            return FAIL(error, "'%.*s' follows the host; expected a rank and a node, or one host",
                        SPAN_SHOWN(word));
        if (span_starts_with(word, "slots=") &&
            !read_number(skip(word, strlen("slots=")), "slots", 1, &count, error))
            return false;
    }
    for (; count > 0 && file->listed < file->table->rank_count; count--)
        if (!rank_table_set_host(file->table, file->listed++, host, error))
            return false;
    return true;
}

static bool read_list_line(LauncherFile *file, Span text, Error *error) {
    bool has_options = memchr(text.start, '=', text.length) != NULL; /* they may hold commas */
    if (has_options)
        return read_list_item(file, text, error);
    for (Span item; span_next_field(&text, ',', &item);) {
        if (item.length > 2 && item.start[0] == '"' && item.start[item.length - 1] == '"')
            item = span_trim((Span){item.start + 1, item.length - 2});
        bool is_title = file->listed == 0 && (span_is(item, "host") || span_is(item, "hostname"));
        if (item.length > 0 && !is_title && !read_list_item(file, item, error))
            return false;
    }
    return true;
}

static bool starts_rankfile(Span text) {
    Span word;
    return memchr(text.start, '=', text.length) && span_next_word(&text, &word) &&
           span_is(word, "rank");
}

static bool read_line(LauncherFile *file, Span line, Error *error) {
    Span text = take_until(&line, "#");
    if (text.length == 0)
        return true;
    if (file->form == FORM_UNKNOWN)
        file->form = starts_rankfile(text) ? FORM_RANKFILE : FORM_HOST_LIST;
    return file->form == FORM_RANKFILE ? read_rankfile_line(file, text, error)
                                       : read_list_line(file, text, error);
}

bool launcher_file_read(const char *path, const HostList *job, uint32_t node_limit,
                        RankTable *table, Error *error) {
    LineReader *lines = lines_open(path, error);
    if (!lines)
        return false;
    LauncherFile file = {job, node_limit, table};
    Line line;
    Next next;
    while ((next = lines_next(lines, &line, error)) == NEXT_ITEM) {
        if (!read_line(&file, line.text, error)) {
            error_locate(error, path, line.number);
            break;
        }
    }
    lines_close(lines);
    for (uint32_t rank = file.listed; file.listed > 0 && rank < table->rank_count; rank++)
        table->place_of[rank] = table->place_of[rank - file.listed];
    return next == NEXT_END;
}

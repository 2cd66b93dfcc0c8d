#include "formats/table/title.h"

#include "text/size.h"
#include "text/times.h"

#include <string.h>

enum { TITLE_SIZE = 64 };

/* Other titles, without their blanks and punctuation, and without "msg", "message" or "mpi" in
 * front. */
static const struct {
    const char *usual, *vague;
} other_titles[COLUMN_KIND_COUNT] = {
    [FIELD_TIME] = {"time timestamp timeutc timestamputc datetime wtime walltime eventtime",
                    "t ts"},
    [FIELD_NODE] = {"rank rankid worldrank myrank pe", "process proc nodeid"},
    [FIELD_EVENT] = {"event eventtype eventkind", "type kind action"},
    [FIELD_PEER] = {"peer peerrank peerid partner partnerrank remoterank", "remote other"},
    [FIELD_TAG] = {"tag", ""},
    [FIELD_BYTES] = {"bytes nbytes numbytes bytecount payloadsize datasize",
                     "size length len payload"},
    [FIELD_COMM] = {"comm communicator commid communicatorid", ""},
    [FIELD_NAME] = {"regionname", "region function func label"},
    [FIELD_ID] = {"id", ""},
    [FIELD_REQUEST] = {"request requestid req reqid", ""},
    [FIELD_OP] = {"op", "operation"},
    [FIELD_THREAD] = {"threadid threadnum tid", ""},
    [FIELD_FILE] = {"sourcefile srcfile", "filename"},
    [FIELD_LINE] = {"sourceline lineno linenumber", ""},
    [COLUMN_SOURCE] = {"source src sender sourcerank srcrank", "from"},
    [COLUMN_DESTINATION] = {"destination dest dst receiver destinationrank destrank dstrank",
                            "to target"},
};

static Span strip(Span text, const char *characters) {
    while (text.length && text.start[0] && strchr(characters, text.start[0]))
        text = (Span){text.start + 1, text.length - 1};
    while (text.length && text.start[text.length - 1] &&
           strchr(characters, text.start[text.length - 1]))
        text.length--;
    return text;
}

static bool take_prefix(Span *text, Span prefix) {
    if (text->length < prefix.length || memcmp(text->start, prefix.start, prefix.length) != 0)
        return false;
    *text = (Span){text->start + prefix.length, text->length - prefix.length};
    return true;
}

/* Appends the text in lower case, without blanks and punctuation. */
static void fold(Span text, char out[TITLE_SIZE], size_t *length) {
    for (size_t i = 0; i < text.length && *length < TITLE_SIZE; i++)
        if (!strchr(" \t_-./:()[]", text.start[i]))
            out[(*length)++] = ascii_lower(text.start[i]);
}

/* What is left of a folded title after its name: nothing, "us", "inms" or "kib". */
static bool parse_unit(Span unit, Title *title) {
    if (unit.length == 0)
        return true;
    take_prefix(&unit, span_of("in"));
    if (title->kind == FIELD_TIME)
        return nanos_unit_scale(unit, &title->time_scale);
    /* A lone letter is more likely the end of another word, as in "sizet". */
    return title->kind == FIELD_BYTES && (unit.length > 1 || span_is(unit, "b")) &&
           (title->size_unit = size_of_unit(unit)) > 0;
}

static bool is_listed(Span folded, const char *names, Title *title) {
    for (Span rest = span_of(names), name; span_next_word(&rest, &name);) {
        Span unit = folded;
        Title found = *title;
        if (take_prefix(&unit, name) && parse_unit(unit, &found)) {
            *title = found;
            return true;
        }
    }
    return false;
}

static Title match_own_name(Span text, Span folded) {
    Title title = {MATCH_SYNONYM, FIELD_TIME, SECONDS_SCALE, 1};
    if (is_listed(folded, "timestamp", &title) || span_is(text, "times"))
        return title;
    title.match = MATCH_EXACT;
    if (is_listed(folded, "time", &title))
        return title;
    for (title.kind = FIELD_NODE; title.kind < FIELD_COUNT; title.kind++) {
        if (span_is(text, field_names[title.kind])) {
            is_listed(folded, field_names[title.kind], &title); /* for its unit, if it has one */
            return title;
        }
    }
    title.kind = FIELD_NODE;
    title.match = span_is(text, "rank") ? MATCH_SYNONYM : MATCH_NONE;
    return title;
}

static Title match_other_name(Span folded) {
    bool of_message =
        take_prefix(&folded, span_of("msg")) || take_prefix(&folded, span_of("message"));
    if (!of_message)
        take_prefix(&folded, span_of("mpi"));
    Title title = {MATCH_USUAL, 0, SECONDS_SCALE, 1};
    for (; title.kind < COLUMN_KIND_COUNT; title.kind++) {
        if (is_listed(folded, other_titles[title.kind].usual, &title))
            return title;
        if (is_listed(folded, other_titles[title.kind].vague, &title)) {
            title.match = of_message && title.kind == FIELD_BYTES ? MATCH_USUAL : MATCH_VAGUE;
            return title;
        }
    }
    return (Title){MATCH_NONE};
}

Title table_title_parse(Span text, Span unit) {
    text = strip(span_trim(text), "#*: \xef\xbb\xbf");
    char buffer[TITLE_SIZE];
    size_t length = 0;
    fold(text, buffer, &length);
    fold(unit, buffer, &length);
    Span folded = {buffer, length};
    Title title = match_own_name(text, folded);
    return title.match == MATCH_NONE ? match_other_name(folded) : title;
}

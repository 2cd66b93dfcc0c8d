#include "model/filter_parse.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "model/filter_value.h"
#include "text/notation.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_NESTING = 100, NO_FIELD = FILTER_MOST_FIELDS };

typedef struct {
    const char *text;
    const TraceInfo *info;
    Filter *filter;
    Token token; /* the next one */
    unsigned nesting;
    bool in_set; /* where a comma separates members */
    Error *error;
} FilterParser;

static const FilterField *field_at(const FilterParser *parser, size_t field) {
    return &parser->filter->vocabulary.fields[field];
}

static Token take(FilterParser *parser) {
    Token token = parser->in_set ? parser->token : filter_token_with_commas(parser->token);
    parser->token = filter_token_after(token);
    return token;
}

static bool take_if(FilterParser *parser, TokenKind kind) {
    if (parser->token.kind != kind)
        return false;
    take(parser);
    return true;
}

/* Puts the token's column before the cause. */
static bool add_column(const FilterParser *parser, Token token) {
    size_t column = 1;
    Span before = {parser->text, (size_t)(token.text.start - parser->text)};
    for (; before.length > 0; column++)
        utf8_next(&before);
    error_prefix(parser->error, "%s, column %zu", parser->filter->vocabulary.subject, column);
    return false;
}

#define FAIL_ON(parser, token, ...)                                                                \
    (error_set((parser)->error, ERROR_USAGE, __VA_ARGS__), add_column(parser, token), false)

static bool fail_expecting(const FilterParser *parser, const char *what) {
    Token token = parser->token;
    if (token.kind == TOKEN_END)
        return FAIL_ON(parser, token, "expected %s, but the %s ends", what,
                       parser->filter->vocabulary.subject);
    if (token.kind == TOKEN_STRAY && (*token.text.start == '"' || *token.text.start == '\''))
        return FAIL_ON(parser, token, "this quote is never closed");
    return FAIL_ON(parser, token, "expected %s, not '%.*s'", what, SPAN_SHOWN(token.text));
}

static bool is_operand(Token token) {
    return token.kind == TOKEN_WORD || token.kind == TOKEN_NUMBER || token.kind == TOKEN_QUOTED;
}

static size_t field_named(const FilterParser *parser, Token token) {
    for (size_t field = 0; field < parser->filter->vocabulary.count; field++)
        if (span_is(token.text, field_at(parser, field)->name))
            return field;
    return NO_FIELD;
}

static bool fail_naming_fields(const FilterParser *parser, Token token) {
    const Vocabulary *vocabulary = &parser->filter->vocabulary;
    if (token.kind == TOKEN_WORD)
        error_set(parser->error, ERROR_USAGE, "unknown name '%.*s'", SPAN_SHOWN(token.text));
    else
        error_set(parser->error, ERROR_USAGE, "expected a name");
    for (size_t field = 0; field < vocabulary->count; field++)
        text_append(parser->error->text, sizeof parser->error->text, "%s%s",
                    field == 0 ? "; choose from " : ", ", vocabulary->fields[field].name);
    if (vocabulary->advice)
        text_append(parser->error->text, sizeof parser->error->text, "; %s", vocabulary->advice);
    return add_column(parser, token);
}

static bool add_term(FilterParser *parser, Term term, size_t *position) {
    Filter *filter = parser->filter;
    if (!ARRAY_RESERVE(filter->terms, filter->term_capacity, filter->term_count + 1, parser->error))
        return false;
    term.next = TERM_NONE;
    if (term.kind == TERM_WITHIN || term.kind == TERM_FIELDS)
        filter->used |= 1U << term.field;
    if (term.kind == TERM_FIELDS)
        filter->used |= 1U << term.other;
    *position = filter->term_count++;
    filter->terms[*position] = term;
    return true;
}

static bool add_interval(FilterParser *parser, int64_t low, int64_t high) {
    Filter *filter = parser->filter;
    if (!ARRAY_RESERVE(filter->intervals, filter->interval_capacity, filter->interval_count + 1,
                       parser->error))
        return false;
    if (low <= high)
        filter->intervals[filter->interval_count++] = (FilterInterval){low, high};
    return true;
}

static int compare_intervals(const void *a, const void *b) {
    return COMPARED(((const FilterInterval *)a)->low, ((const FilterInterval *)b)->low);
}

/* Sorts one or more intervals and joins those that overlap. Returns how many are left. */
static size_t join_intervals(FilterInterval *intervals, size_t count) {
    qsort(intervals, count, sizeof *intervals, compare_intervals);
    FilterInterval *last = intervals;
    for (const FilterInterval *next = intervals + 1; next < intervals + count; next++) {
        if (next->low <= last->high)
            last->high = GREATER(last->high, next->high);
        else
            *++last = *next;
    }
    return (size_t)(last - intervals) + 1;
}

/* Makes a term of the intervals that have been added since its `first`. */
static bool add_within(FilterParser *parser, Term term, size_t *position) {
    Filter *filter = parser->filter;
    size_t added = filter->interval_count - term.first;
    term.kind = TERM_WITHIN;
    term.count = added > 0 ? join_intervals(filter->intervals + term.first, added) : 0;
    filter->interval_count = term.first + term.count;
    return add_term(parser, term, position);
}

static void warn_of_missing_name(FilterParser *parser, const FilterField *field, Span pattern) {
    const TraceInfo *info = parser->info;
    char *text = parser->filter->warning.text;
    const size_t size = sizeof parser->filter->warning.text;
    if (!text[0])
        text_append(text, size, "the trace %s no %s named", info->growing ? "so far has" : "has",
                    strcmp(field->name, "mark") == 0 ? "mark" : "region");
    else
        text_append(text, size, " or");
    text_append(text, size, " '%.*s'", SPAN_SHOWN(pattern));
    for (NameId id = 0; id < names_count(info->names); id++) {
        if (span_is(pattern, names_text(info->names, id))) {
            text_append(text, size, " (but it has '%s')", names_text(info->names, id));
            break;
        }
    }
}

static bool add_names(FilterParser *parser, const FilterField *field, Token token) {
    if (token.kind == TOKEN_NUMBER)
        return FAIL_ON(parser, token, "%s takes %s, not '%.*s'", field->name,
                       filter_field_hint(field), SPAN_SHOWN(token.text));
    Span pattern = token.text;
    if (token.kind == TOKEN_QUOTED)
        pattern = (Span){pattern.start + 1, pattern.length - 2};
    const Names *names = parser->info->names;
    size_t before = parser->filter->interval_count;
    for (NameId id = 0; id < names_count(names); id++)
        if (filter_name_matches(pattern, span_of(names_text(names, id))) &&
            !add_interval(parser, id, id))
            return false;
    if (parser->filter->interval_count == before)
        warn_of_missing_name(parser, field, pattern);
    return true;
}

static bool add_ranks_of(FilterParser *parser, const Placement *placement, NodeId node) {
    for (uint32_t i = placement->first_rank[node]; i < placement->first_rank[node + 1]; i++)
        if (!add_interval(parser, placement->ranks[i], placement->ranks[i]))
            return false;
    return true;
}

/* The word `host` is the front end. A host of that name needs quotes. */
static bool is_vertex_name(const FilterParser *parser, size_t field, Token token) {
    const Placement *placement = parser->filter->vocabulary.placement;
    return placement && placement->network->names && field_at(parser, field)->type == FILTER_NODE &&
           (token.kind == TOKEN_QUOTED ||
            (token.kind == TOKEN_WORD && !span_is(token.text, "host")));
}

static bool add_vertices(FilterParser *parser, const FilterField *field, Token token) {
    const Placement *placement = parser->filter->vocabulary.placement;
    const Network *network = placement->network;
    Span pattern = token.text;
    if (token.kind == TOKEN_QUOTED)
        pattern = (Span){pattern.start + 1, pattern.length - 2};
    uint32_t count = field->is_vertex ? network_vertex_count(network) : network->node_count;
    bool found = false;
    for (VertexId vertex = 0; vertex < count; vertex++) {
        if (!network->names[vertex] ||
            !filter_name_matches(pattern, span_of(network->names[vertex])))
            continue;
        found = true;
        if (!(field->is_vertex ? add_interval(parser, vertex, vertex)
                               : add_ranks_of(parser, placement, vertex)))
            return false;
    }
    return found || FAIL_ON(parser, token, "the network has no %s named '%.*s'",
                            field->is_vertex ? "host or switch" : "host", SPAN_SHOWN(pattern));
}

static bool read_value(FilterParser *parser, size_t field, Token token, int64_t *value) {
    return filter_parse_value(field_at(parser, field), token, parser->info->duration, value,
                              parser->error) ||
           add_column(parser, token);
}

static bool read_bound(FilterParser *parser, size_t field, Token token, int64_t *value) {
    FilterType type = field_at(parser, field)->type;
    if (type == FILTER_NAME || type == FILTER_ACTIVITY)
        return FAIL_ON(parser, token, "%s has no order; use == or !=",
                       type == FILTER_NAME ? "a region" : "an activity");
    if (span_is(token.text, "host") || span_is(token.text, "never"))
        return FAIL_ON(parser, token, "this value has no order; use == or !=");
    return read_value(parser, field, token, value);
}

static bool add_equal(FilterParser *parser, size_t field, Token token) {
    if (field_at(parser, field)->type == FILTER_NAME)
        return add_names(parser, field_at(parser, field), token);
    if (is_vertex_name(parser, field, token))
        return add_vertices(parser, field_at(parser, field), token);
    int64_t value;
    return read_value(parser, field, token, &value) && add_interval(parser, value, value);
}

/* The interval leaves out `host` and `never`. */
static bool add_ordered(FilterParser *parser, size_t field, unsigned orders, Token token) {
    int64_t value, strict = !(orders & ORDER_EQUAL);
    if (!read_bound(parser, field, token, &value))
        return false;
    if (orders & ORDER_GREATER)
        return add_interval(parser, value + strict, NANOS_NEVER - 1);
    return add_interval(parser, field_at(parser, field)->type == FILTER_NODE ? 0 : INT64_MIN,
                        value - strict);
}

static bool take_operand(FilterParser *parser, size_t field, Token *token) {
    if (!is_operand(parser->token))
        return fail_expecting(parser, filter_field_hint(field_at(parser, field)));
    *token = take(parser);
    return true;
}

static bool parse_member(FilterParser *parser, size_t field) {
    Token first, last;
    if (!take_operand(parser, field, &first))
        return false;
    if (!take_if(parser, TOKEN_RANGE))
        return add_equal(parser, field, first);
    int64_t low, high;
    if (!read_bound(parser, field, first, &low) || !take_operand(parser, field, &last) ||
        !read_bound(parser, field, last, &high))
        return false;
    if (low > high)
        return FAIL_ON(parser, first, "the range is empty, as '%.*s' is more than '%.*s'",
                       SPAN_SHOWN(first.text), SPAN_SHOWN(last.text));
    return add_interval(parser, low, high);
}

/* {100,200} is two members. But in {4,096} and in {1,500, 2,500} the commas may well be thousands
 * separators. This looks through the set that starts at the next token. */
static bool check_set_commas(const FilterParser *parser) {
    Token suspect = {TOKEN_END};
    bool has_zero_group = false, has_spaced_comma = false;
    for (Token token = parser->token;
         token.kind != TOKEN_END && token.kind != TOKEN_CLOSE && token.kind != TOKEN_SET_CLOSE;
         token = filter_token_after(token)) {
        has_spaced_comma |= token.kind == TOKEN_COMMA && token.text.start[1] == ' ';
        const char *comma = token.text.start + token.text.length;
        if (token.kind != TOKEN_NUMBER || *comma != ',' || strspn(comma + 1, "0123456789") != 3)
            continue;
        Span pair = {token.text.start, token.text.length + strlen(",000")};
        if (notation_of(pair).doubtful && !has_zero_group) {
            suspect = (Token){TOKEN_NUMBER, pair};
            has_zero_group = comma[1] == '0';
        }
    }
    return suspect.kind == TOKEN_END || !(has_zero_group || has_spaced_comma) ||
           FAIL_ON(parser, suspect,
                   "'%.*s' is ambiguous in a set: leave out a thousands separator, or put a blank "
                   "after the comma between two members",
                   SPAN_SHOWN(suspect.text));
}

static bool parse_set(FilterParser *parser, size_t field) {
    bool round = take_if(parser, TOKEN_OPEN);
    if (!round && !take_if(parser, TOKEN_SET_OPEN))
        return parse_member(parser, field);
    if (!check_set_commas(parser))
        return false;
    parser->in_set = true;
    do {
        if (!parse_member(parser, field))
            return false;
    } while (take_if(parser, TOKEN_COMMA));
    parser->in_set = false;
    return take_if(parser, round ? TOKEN_CLOSE : TOKEN_SET_CLOSE) ||
           fail_expecting(parser, "a comma or the bracket that closes the set");
}

/* A region may well be called "time" or "source", so a name is never taken for a field. */
static bool fields_agree(const FilterField *one, const FilterField *other) {
    FilterType a = one->type == FILTER_LATENCY ? FILTER_TIME : one->type;
    FilterType b = other->type == FILTER_LATENCY ? FILTER_TIME : other->type;
    return a == b && a < FILTER_NAME;
}

static bool add_comparison(FilterParser *parser, size_t field, unsigned orders, Token operand,
                           size_t *position) {
    Term term = {.first = parser->filter->interval_count, .field = field, .orders = orders};
    term.negated = orders == (ORDER_LESS | ORDER_GREATER);
    if (term.negated)
        term.orders = ORDER_EQUAL;

    term.other = field_named(parser, operand);
    if (term.other != NO_FIELD &&
        fields_agree(field_at(parser, field), field_at(parser, term.other))) {
        term.kind = TERM_FIELDS;
        return add_term(parser, term, position);
    }
    bool ok = term.orders == ORDER_EQUAL ? add_equal(parser, field, operand)
                                         : add_ordered(parser, field, orders, operand);
    return ok && add_within(parser, term, position);
}

/* The value comes first, as in `4k < bytes`. */
static bool parse_mirrored_test(FilterParser *parser, Token operand, size_t *position) {
    Token sign = take(parser);
    size_t field = field_named(parser, take(parser));
    if (!is_operand(operand) || sign.kind != TOKEN_COMPARISON || field == NO_FIELD)
        return fail_naming_fields(parser, operand);
    unsigned orders = (sign.orders & ORDER_EQUAL) | (sign.orders & ORDER_LESS ? ORDER_GREATER : 0) |
                      (sign.orders & ORDER_GREATER ? ORDER_LESS : 0);
    return add_comparison(parser, field, orders, operand, position);
}

static bool parse_test(FilterParser *parser, size_t *position) {
    Token first = take(parser), operand;
    size_t field = field_named(parser, first);
    if (field == NO_FIELD)
        return parse_mirrored_test(parser, first, position);
    if (parser->token.kind == TOKEN_COMPARISON) {
        unsigned orders = take(parser).orders;
        return take_operand(parser, field, &operand) &&
               add_comparison(parser, field, orders, operand, position);
    }
    Term term = {.first = parser->filter->interval_count, .field = field};
    term.negated = take_if(parser, TOKEN_NOT);
    if (!take_if(parser, TOKEN_IN))
        return fail_expecting(parser, term.negated ? "in" : "==, !=, <, <=, >, >=, in or not in");
    return parse_set(parser, field) && add_within(parser, term, position);
}

static bool parse_chain(FilterParser *parser, TokenKind joiner, size_t *position);

static bool parse_group(FilterParser *parser, size_t *position) {
    Token open = take(parser);
    if (++parser->nesting > MOST_NESTING)
        return FAIL_ON(parser, open, "parentheses nest more than %d deep", MOST_NESTING);
    if (!parse_chain(parser, TOKEN_OR, position))
        return false;
    parser->nesting--;
    return take_if(parser, TOKEN_CLOSE) || fail_expecting(parser, "&&, || or )");
}

static bool parse_factor(FilterParser *parser, size_t *position) {
    bool negated = false;
    while (take_if(parser, TOKEN_NOT))
        negated = !negated;
    bool grouped = parser->token.kind == TOKEN_OPEN;
    if (!(grouped ? parse_group(parser, position) : parse_test(parser, position)))
        return false;
    parser->filter->terms[*position].negated ^= negated;
    return true;
}

/* Factors joined by &&, or such chains joined by ||. */
static bool parse_chain(FilterParser *parser, TokenKind joiner, size_t *position) {
    size_t first = TERM_NONE, last = TERM_NONE;
    do {
        if (!(joiner == TOKEN_OR ? parse_chain(parser, TOKEN_AND, position)
                                 : parse_factor(parser, position)))
            return false;
        *(last == TERM_NONE ? &first : &parser->filter->terms[last].next) = *position;
        last = *position;
    } while (take_if(parser, joiner));
    Term chain = {.kind = joiner == TOKEN_OR ? TERM_ANY : TERM_ALL, .first = first};
    return first == last || add_term(parser, chain, position);
}

bool filter_parse(Filter *filter, const char *text, const TraceInfo *info, Error *error) {
    FilterParser parser = {text, info, filter, filter_token_at(text), .error = error};
    return parse_chain(&parser, TOKEN_OR, &filter->root) &&
           (parser.token.kind == TOKEN_END || fail_expecting(&parser, "&&, || or the end"));
}

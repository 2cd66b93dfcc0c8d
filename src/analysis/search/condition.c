#include "analysis/search/condition.h"

#include "model/filter_token.h"
#include "network/fabric.h"

static const char *const object_prefixes[] = {
    [OBJECT_NODE] = "node.", [OBJECT_CHANNEL] = "channel.", [OBJECT_PAIR] = "pair."};

/* Sets the condition's kind from the first name in the text that is an event or a parameter, and
 * returns that name. A word after == or in a set may be a region's name, whatever it looks like. */
static Span classify(const char *text, Condition *condition) {
    TokenKind before_last = TOKEN_END, last = TOKEN_END;
    for (Token token = filter_token_at(text), next; token.kind != TOKEN_END; token = next) {
        next = filter_token_after(token);
        bool tested = next.kind == TOKEN_COMPARISON || next.kind == TOKEN_IN ||
                      next.kind == TOKEN_NOT || last == TOKEN_END ||
                      (last == TOKEN_COMPARISON && before_last == TOKEN_NUMBER);
        for (ObjectKind object = 0; tested && object <= OBJECT_PAIR; object++)
            if (span_starts_with(token.text, object_prefixes[object]))
                *condition = (Condition){CONDITION_PARAMETER, .object = object};
        for (EventKind event = EVENT_ENTER; tested && event <= EVENT_MARK; event++)
            if (span_is(token.text, event_kind_names[event]))
                *condition = (Condition){CONDITION_EVENT, .event = event};
        if (condition->kind != CONDITION_MESSAGE)
            return token.text;
        before_last = last;
        last = token.kind;
    }
    return (Span){0};
}

static FilterType type_of(const Parameter *parameter) {
    switch (parameter->type) {
    case TYPE_CATEGORY:
        return parameter->id == PARAM_NODE_REGION ? FILTER_NAME : FILTER_ACTIVITY;
    case TYPE_COUNT:
        return parameter->windowed ? FILTER_MEAN : FILTER_INTEGER;
    case TYPE_BYTES:
        return FILTER_SIZE;
    case TYPE_TIME:
        return FILTER_SPAN;
    case TYPE_RATE:
        return FILTER_RATE;
    default:
        return FILTER_FRACTION;
    }
}

/* Of the categories, only those of nodes can be tested. Use the field `dimension` for a channel's
 * dimension, and a condition on messages for a tag. */
static bool can_watch(const Parameter *parameter, ObjectKind object) {
    return parameter->object == object &&
           (object == OBJECT_NODE || parameter->type != TYPE_CATEGORY);
}

static bool compile_parameters(const char *text, const TraceInfo *info, const Placement *placement,
                               Span first, Condition *condition, Error *error) {
    ObjectKind object = condition->object;
    bool has_levels = placement && network_is_fabric(placement->network);
    Vocabulary words = {
        .placement = placement,
        .subject = "condition",
        .fields = {[OBJECT_FIELD_FROM] = {object == OBJECT_NODE ? "node" : "from", FILTER_NODE,
                                          true},
                   [OBJECT_FIELD_TO] = {"to", FILTER_NODE, true},
                   [OBJECT_FIELD_DIMENSION] = {has_levels ? "level" : "dimension", FILTER_INTEGER}},
        .count = object == OBJECT_NODE   ? 1
                 : object == OBJECT_PAIR ? 2
                                         : 3,
    };
    const Parameter *parameters[FILTER_MOST_FIELDS] = {0};
    for (ParameterId id = 0; id < PARAMETER_COUNT; id++) {
        const Parameter *parameter = parameter_get(id);
        if (can_watch(parameter, object)) {
            parameters[words.count] = parameter;
            words.fields[words.count++] = (FilterField){parameter->name, type_of(parameter)};
        }
    }
    condition->filter = filter_compile_in(&words, text, info, error);
    for (size_t field = 0; condition->filter && field < words.count; field++) {
        if (!parameters[field] || !filter_uses(condition->filter, field))
            continue;
        size_t place = span_is(first, parameters[field]->name) ? 0 : condition->watched_count;
        condition->watched[condition->watched_count++] = condition->watched[0];
        condition->watched[place] = (WatchedParameter){parameters[field], field};
    }
    return condition->filter;
}

bool condition_compile(const char *text, const TraceInfo *info, const Placement *placement,
                       Condition *condition, Error *error) {
    *condition = (Condition){CONDITION_MESSAGE};
    Span first = classify(text, condition);
    if (condition->kind == CONDITION_PARAMETER)
        return compile_parameters(text, info, placement, first, condition, error);
    Vocabulary words = message_vocabulary;
    words.advice =
        "or test enter, leave, mark, or a parameter such as node.queue or channel.messages";
    if (condition->kind == CONDITION_EVENT)
        words = (Vocabulary){
            .fields = {[EVENT_FIELD_NAME] = {event_kind_names[condition->event], FILTER_NAME},
                       [EVENT_FIELD_NODE] = {"node", FILTER_NODE, true},
                       [EVENT_FIELD_RANK] = {"rank", FILTER_NODE},
                       [EVENT_FIELD_TIME] = {"time", FILTER_TIME}},
            .count = EVENT_FIELD_COUNT};
    words.subject = "condition";
    words.placement = placement;
    condition->filter = filter_compile_in(&words, text, info, error);
    return condition->filter;
}

FilterWarning condition_warning(const char *text, const TraceInfo *info) {
    Error ignored;
    Condition condition;
    condition_compile(text, info, NULL, &condition, &ignored);
    FilterWarning warning = filter_warning(condition.filter);
    condition_free(&condition);
    return warning;
}

void condition_free(Condition *condition) {
    filter_free(condition->filter);
    condition->filter = NULL;
}
